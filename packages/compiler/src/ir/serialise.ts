/**
 * A kernel as text, for one that the runtime has derived and that so has no tree. The text is a list of nodes, each after
 * those that it refers to, which keeps the identity of variables, arrays and labels. It never outlives its release.
 */
import type { IrKernel } from './nodes.js';

/** A reference to an earlier node, or a number that JSON would lose. */
type Indirect = [place: number] | [spelling: string];

function mapValues(node: object, map: (value: unknown) => unknown): object {
  if (Array.isArray(node)) return node.map(map);
  return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, map(value)]));
}

/** `adjust` sees each node once, before its children. */
export function serialise(kernel: IrKernel, adjust: (node: object) => object = (node) => node): string {
  const nodes: object[] = [];
  const places = new Map<object, number>();
  function spell(value: unknown): unknown {
    if (Object.is(value, -0)) return ['-0'];
    if (typeof value === 'number') return Number.isFinite(value) ? value : [String(value)];
    if (typeof value !== 'object' || value === null) return value;
    if (!places.has(value)) places.set(value, nodes.push(mapValues(adjust(value), spell)) - 1);
    return [places.get(value)];
  }
  spell(kernel);
  return JSON.stringify(nodes);
}

export function deserialise(text: string): IrKernel {
  const made: object[] = [];
  const follow = ([target]: Indirect): unknown => (typeof target === 'string' ? Number(target) : made[target]);
  for (const node of JSON.parse(text) as object[])
    made.push(mapValues(node, (value) => (Array.isArray(value) ? follow(value as Indirect) : value)));
  return made.at(-1) as IrKernel;
}
