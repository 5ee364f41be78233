/** What the queue needs only for work that may leave `js`. It loads when there first is some. */
export { runAuto } from './auto.js';
export { Batch, lastMsPerCall, wasLastOnGpu } from './batch.js';
