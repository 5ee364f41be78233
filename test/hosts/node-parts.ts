/** `node:assert/strict` and `Buffer` for a browser. The slashes name the packages, and not Node's own modules. */
import assert from 'assert/';
import { Buffer } from 'buffer/';

if (!('Buffer' in globalThis)) Object.assign(globalThis, { Buffer });

export default assert.strict;
