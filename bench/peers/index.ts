/** Each peer loads only in its own process. */
export const gpuJs = () => import('./gpu-js.js');
export const typeGpu = () => import('./typegpu.js');
export const jaxJs = () => import('./jax-js.js');
