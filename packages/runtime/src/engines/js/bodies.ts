/** Keeps each kernel's body for as long as its arrays stay the same: V8 then compiles their addresses in, which doubles its speed. */
import type { JsBinder, JsBody } from '../../../../format/src/contracts/js.js';
import type { Values } from './values.js';

/** By kernel object, which holds the arrays anyway. */
const bound = new WeakMap<object, { binder: JsBinder; values: Values; body: JsBody }>();

function haveSameArrays(a: Values, b: Values): boolean {
  return a === b || a.every((value, input) => typeof value === 'number' || value === b[input]);
}

export function bodyFor(owner: object, binder: JsBinder, values: Values): JsBody {
  const last = bound.get(owner);
  if (last?.binder === binder && haveSameArrays(last.values, values)) return last.body;
  const body = binder(values);
  bound.set(owner, { binder, values, body });
  return body;
}

export function forgetBody(owner: object): void {
  bound.delete(owner);
}
