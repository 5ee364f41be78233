/** Finds the functions that a kernel holds at a call, and those that they hold. */
import { FUNCTION_KEY, type FunctionFinder, type Part } from '../../../format/src/descriptor.js';
import { getOrAdd } from '../../../format/src/maps.js';
import { BUILTINS } from '../../../format/src/tree/builtins.js';
import type { Expression, Input, KernelTree, Position, Tabled } from '../../../format/src/tree/nodes.js';
import { itemsOf } from '../../../format/src/tree/steps.js';
import { visitTree } from '../../../format/src/tree/walk.js';

/** More functions than this in one call are surely made without end. */
const MOST_PARTS = 256;

export interface Source {
  readonly id: number;
  readonly tree: string;
  /** The inputs that hold functions. */
  readonly linked: readonly (readonly [id: number, input: Input])[];
}

/** What an input holds: a part's number, a list, `null` for a function that has no part, or `undefined` for nothing. */
export type Held = number | Held[] | null | undefined;

export interface Found {
  readonly source: Source;
  readonly roots: readonly unknown[];
  /** What each of the source's `linked` inputs holds. */
  readonly held: Held[];
  /** For each of them that is a column of records. */
  readonly finders: FunctionFinder[];
}

const sources = new Map<string, Source>();

function sourceOf(tree: string): Source {
  return getOrAdd(sources, tree, () => {
    const { functions, inputs } = JSON.parse(tree) as KernelTree;
    const linked = new Map<number, Input>();
    visitTree(functions, (node) => node.kind === 'linked' && linked.set(node.input, inputs[node.input]));
    inputs.forEach((input, id) => input.shape === 'derived' && input.gives === 'function' && linked.set(id, input));
    return { id: sources.size, tree, linked: [...linked] };
  });
}

/** `(...args) => Math[name](...args)`. */
function mathPart(name: string): Part {
  const at: Position = [0, 1, 0];
  const all: Expression = { kind: 'variable', id: 0, at };
  const value: Expression = { kind: 'builtin', name: `Math.${name}`, args: [{ kind: 'spread', value: all }], at };
  const tree: KernelTree = {
    name,
    options: {},
    inputs: [],
    entry: 0,
    files: ['Math'],
    variables: [{ name: 'all' }],
    functions: [
      { name, parameters: [{ target: all, rest: true }], body: [{ kind: 'return', value, at }], isBuiltIn: true, at },
    ],
  };
  return { tree: JSON.stringify(tree), read: () => [] };
}

function partOf(fn: object & { name: string }): Part | undefined {
  const own = (fn as { [FUNCTION_KEY]?: Part })[FUNCTION_KEY];
  const isMath =
    !own &&
    BUILTINS.has(`Math.${fn.name}`) &&
    Reflect.get(Math, fn.name) === fn &&
    String(fn).includes('[native code]');
  return isMath ? mathPart(fn.name) : own;
}

/** A function is the same in any holder, unless it uses `this`. */
function selfFor(fn: unknown, holder: unknown): unknown {
  return (fn as { [FUNCTION_KEY]?: Part })[FUNCTION_KEY]?.usesThis && holder;
}

/** The different functions of a column, up to the first that has no part. `hold` gives what one is. */
function columnOf(
  source: unknown,
  { within = [], single }: Tabled,
  hold: (fn: unknown, holder: unknown) => Held,
): [Held[], FunctionFinder] {
  const [held, places] = [[] as Held[], new Map<unknown, Map<unknown, number>>()];
  const find: FunctionFinder = (fn, holder) => places.get(fn)?.get(selfFor(fn, holder));
  for (const holder of itemsOf(source, { within: within.slice(0, -1), single })) {
    const fn = (holder as Record<string, unknown> | undefined)?.[within.at(-1) as string];
    if (fn === undefined || fn === null || find(fn, holder) !== undefined) continue;
    getOrAdd(places, fn, () => new Map()).set(selfFor(fn, holder), held.length);
    held.push(typeof fn === 'function' ? hold(fn, holder) : null);
    if (held.at(-1) === null) break;
  }
  return [held, find];
}

/** The kernel is first. `changed` names something that was compiled in, and is no longer so. */
export function findParts(own: Part, kernel: object): { parts: Found[]; changed?: string } {
  const parts: Found[] = [];
  const seen: (readonly [fn: unknown, self: unknown])[] = [];
  let changed: string | undefined;
  const add = (part: Part, fn: unknown, self: object): number => {
    changed ??= part.changed?.(self);
    const found: Found = { source: sourceOf(part.tree), roots: part.read(self), held: [], finders: [] };
    seen.push([fn, self]);
    const index = parts.push(found) - 1;
    for (const [, input] of found.source.linked) {
      const { root, path = [] } = input;
      let [holder, value]: unknown[] = [undefined, found.roots[root]];
      for (const key of path) [holder, value] = [value, (value as Record<string, unknown> | undefined)?.[key]];
      if (input.shape === 'derived') {
        const [held, finder] = columnOf(value, input, heldBy);
        found.held.push(held);
        found.finders.push(finder);
      } else found.held.push(heldBy(value, holder));
    }
    return index;
  };
  const heldBy = (value: unknown, holder: unknown): Held => {
    if (value === undefined || value === null) return undefined;
    if (Array.isArray(value)) return value.map((each) => heldBy(each, value));
    const known = seen.findIndex(([fn, self]) => fn === value && selfFor(fn, self) === selfFor(fn, holder));
    const part = typeof value === 'function' && parts.length < MOST_PARTS ? partOf(value) : undefined;
    return known >= 0 ? known : part ? add(part, value, holder as object) : null;
  };
  add(own, undefined, kernel);
  return { parts, changed };
}
