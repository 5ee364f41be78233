import { Lock } from '../../lock.js';

/** Its holder may dispatch, and so use the device's one status buffer and its draft of the parameters. */
export const deviceLock = new Lock();
