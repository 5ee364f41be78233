export { interop } from './interop.js';
export { checkNoneLost, ResidentSync } from './memory/resident-sync.js';
export { attach, leaveSlab } from './memory/residents.js';
