/**
 * `runwide/link`: compiles a kernel together with the functions that a call finds in it. The build imports this for such
 * kernels alone. Each set of functions is compiled once, whatever they have captured: that is read at each call.
 */
import type { JsProgram } from '../../../format/src/contracts/js.js';
import {
  type ConvertedDescriptor,
  DESCRIPTOR_VERSION,
  type Linked,
  type OpenDescriptor,
  type UnconvertedDescriptor,
} from '../../../format/src/descriptor.js';
import { getOrAdd } from '../../../format/src/maps.js';
import type { Expression, KernelTree, Position } from '../../../format/src/tree/nodes.js';
import { visitTree } from '../../../format/src/tree/walk.js';
import { CATALOGUE } from '../diagnostics/catalogue.js';
import { expand } from '../lower/expand/index.js';
import type { Problem } from '../lower/problems.js';
import { summarise } from '../lower/summary.js';
import { emitJsProgram } from '../targets/js/index.js';
import { merge } from './merge.js';
import { findParts, type Found, type Held } from './parts.js';

const NO_EVAL = 'Its functions are linked at the call, and this page may not make code. Name the back end gpu or wasm.';

/** `unknown` gains the name of each function that has no part, by the number of its `refused` statement. */
function linkedTree(parts: readonly Found[], unknown: Map<string, string>): KernelTree {
  const trees = parts.map(({ source }) => JSON.parse(source.tree) as KernelTree);
  const [tree] = trees;
  tree.isLinked = true;
  const entries = [tree.entry];
  const holders = new Map<number, Held>();
  let roots = 0;
  parts.forEach(({ source, held, roots: own }, i) => {
    const inputs = i === 0 ? 0 : tree.inputs.length;
    source.linked.forEach(([id], each) => holders.set(id + inputs, held[each]));
    if (i > 0) entries.push(merge(tree, trees[i], roots));
    roots += own.length;
  });
  const valueOf = (held: Held, name: string, at: Position): Expression => {
    if (held === undefined) return { kind: 'undefined' };
    if (Array.isArray(held))
      return { kind: 'array', items: held.map((each, i) => valueOf(each, `${name}[${i}]`, at)), host: true, at };
    return { kind: 'function', id: idOf(held, name, at) };
  };
  const idOf = (held: number | null, name: string, at: Position): number => {
    if (held !== null) return entries[held];
    // It only matters if it is called.
    const finding = -1 - unknown.size;
    unknown.set(String(finding), name);
    return tree.functions.push({ name, parameters: [], body: [{ kind: 'refused', finding, at }], at }) - 1;
  };
  // The finders follow the parts' own roots, in this order.
  for (const [id, held] of holders) {
    const input = tree.inputs[id];
    if (input.shape !== 'derived' || input.gives !== 'function') continue;
    const ids = (held as (number | null)[]).map((each) => idOf(each, input.name, tree.functions[tree.entry].at));
    input.linked = { ids, finder: roots++ };
  }
  visitTree([...tree.functions], (node) => {
    if (node.kind !== 'linked') return;
    const value = valueOf(holders.get(node.input), tree.inputs[node.input].name, node.at);
    for (const key of Object.keys(node)) Reflect.deleteProperty(node, key);
    Object.assign(node, value);
  });
  return tree;
}

function sentenceOf({ reason, subject = '', site }: Problem, unknown: ReadonlyMap<string, string>): string {
  const name = reason === 'refused' && unknown.get(subject);
  if (name) return `\`${name}\` holds a function that no build has compiled (RW204).`;
  const place = `${site.file}:${site.line}:${site.column + 1}`;
  if (reason === 'refused') return `The code at ${place} cannot be compiled.`;
  return `${CATALOGUE[reason].message(subject).replace(/\.$/, '')} (${CATALOGUE[reason].code} at ${place}).`;
}

function unavailable(): never {
  throw new Error(NO_EVAL);
}

/** For a page that may not make code. It proves nothing, and `link` keeps every call from running it. */
const NO_JS: JsProgram = {
  general: unavailable,
  likely: { load: unavailable, kinds: [], alsoWhole: [], steps: [0], holds: 0 },
  order: [0, 1, 2],
  files: [],
  places: [],
  faults: [],
};

function loadJs(tree: KernelTree): JsProgram {
  const { code } = emitJsProgram(tree);
  try {
    // eslint-disable-next-line no-new-func -- Only linked kernels come here, and they do without where it is forbidden.
    return (new Function(`'use strict'; return ${code};`) as () => JsProgram)();
  } catch (error) {
    if (error instanceof EvalError) return NO_JS;
    throw error;
  }
}

/** A descriptor, or why there is none. */
function compile(parts: readonly Found[], { findUnmet, runInPlace }: OpenDescriptor): ConvertedDescriptor | string {
  const unknown = new Map<string, string>();
  const tree = linkedTree(parts, unknown);
  const { problems } = expand({ ...tree, tree });
  const problem = problems.find(({ reason }) => reason === 'refused') ?? problems.at(0);
  if (problem) return sentenceOf(problem, unknown);
  const { inputs, ...stored } = tree;
  const { name, options } = tree;
  return {
    version: DESCRIPTOR_VERSION,
    name,
    options,
    inputs,
    tree: JSON.stringify(stored),
    read: () => [],
    summary: summarise(tree),
    findUnmet,
    runInPlace,
    js: loadJs(tree),
  };
}

const compiled = new Map<string, ConvertedDescriptor | string>();

export function link(own: OpenDescriptor, kernel: object, needsJs: boolean): Linked | UnconvertedDescriptor {
  const { name, needsGroups } = own;
  const refuse = (refusal: string): UnconvertedDescriptor => ({
    version: DESCRIPTOR_VERSION,
    name,
    refusal,
    needsGroups,
  });
  const { parts, changed } = findParts(own, kernel);
  if (changed !== undefined) return refuse(`\`${changed}\` was compiled in, and has since been changed.`);
  const key = JSON.stringify(
    parts.map(({ source, held }) => [source.id, held]),
    (_, value: unknown) => (value === undefined ? '' : value),
  );
  const descriptor = getOrAdd(compiled, key, () => compile(parts, own));
  if (typeof descriptor === 'string') return refuse(descriptor);
  const roots = [...parts.flatMap((part) => [...part.roots]), ...parts.flatMap(({ finders }) => finders)];
  return needsJs && descriptor.js === NO_JS ? refuse(NO_EVAL) : { descriptor, read: () => roots, changed: undefined };
}
