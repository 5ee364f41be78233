export { backends, hasGpu } from './backends.js';
export { expectClose, expectToMatchJavaScript, runAsJavaScript } from './compare.js';
export { randomFloats, randomIntegers } from './random.js';
