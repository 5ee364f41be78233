/**
 * From a tree to the typed IR, in three stages. `expand/` inlines calls and takes objects apart, `kinds/`
 * gives each number a type, and `typed/` writes the IR with its conversions and checks.
 */
import type { InputKind, InputUse } from '../../../format/src/descriptor.js';
import type { KernelTree, LibraryTree } from '../../../format/src/tree/nodes.js';
import { sharingOf } from '../analysis/sharing/index.js';
import type { IrFunction, IrKernel, Type } from '../ir/nodes.js';
import { simplify, simplifyFunction } from '../simplify/index.js';
import { expand } from './expand/index.js';
import { Conditions } from './kinds/conditions.js';
import { Graph } from './kinds/graph.js';
import { inferTypes, type Cause } from './kinds/index.js';
import { guessKinds, usesOf, type LikelyKinds } from './kinds/inputs.js';
import type { Problem } from './problems.js';
import { GeneralRules } from './typed/general-rules.js';
import { writeBody, type TypedBody } from './typed/index.js';
import { KnownRules } from './typed/known-rules.js';

interface Expanded {
  readonly graph: Graph;
  readonly kernels: Map<string, IrKernel>;
  likely?: LikelyKinds;
}

const expansions = new WeakMap<KernelTree, Expanded>();
const libraries = new WeakMap<LibraryTree, Map<number, IrFunction>>();

function expanded(tree: KernelTree): Expanded {
  const known = expansions.get(tree) ?? { graph: new Graph(expand({ ...tree, tree })), kernels: new Map() };
  expansions.set(tree, known);
  return known;
}

function writeForKinds(graph: Graph, kinds: readonly InputKind[]): TypedBody {
  const typing = inferTypes(graph, kinds);
  return writeBody(graph, (writer) => new KnownRules(writer, typing));
}

/** The other functions here need a tree that has none, warnings apart. */
export function findProblems(tree: KernelTree): Problem[] {
  const { problems } = expanded(tree).graph.program;
  if (problems.length > 0) return [...problems];
  const conflict = sharingOf(lower(tree, likelyKinds(tree).kinds), tree.inputs).evidentConflict();
  if (!conflict) return [];
  const { write, other } = conflict;
  const subject = `One item writes an element of \`${write.array}\` here, and another ${other.writes ? 'writes' : 'reads'} it on line ${other.site.line}`;
  return [{ reason: 'shared-write', subject, site: write.site }];
}

export function likelyKinds(tree: KernelTree): LikelyKinds {
  const known = expanded(tree);
  return (known.likely ??= guessKinds(known.graph));
}

export function inputUses(tree: KernelTree): InputUse[] {
  return usesOf(expanded(tree).graph);
}

/** The kernel for these kinds of input, with every check. */
export function lower(tree: KernelTree, kinds: readonly InputKind[]): IrKernel {
  const { graph, kernels } = expanded(tree);
  const key = kinds.join();
  const kernel =
    kernels.get(key) ?? simplify({ name: tree.name, options: tree.options, body: writeForKinds(graph, kinds).body });
  kernels.set(key, kernel);
  return kernel;
}

/** The kernel for any kinds of input, with the source's variables kept for a debugger. */
export function lowerGeneral(tree: KernelTree): IrKernel {
  const { graph } = expanded(tree);
  const conditions = new Conditions(graph);
  const { body } = writeBody(graph, (writer) => new GeneralRules(writer, conditions));
  return simplify({ name: tree.name, options: tree.options, body }, { keepNames: true });
}

/** The library's other exported functions stay calls. */
export function lowerLibraryFunction(tree: LibraryTree, name: string): IrFunction {
  const functions = libraries.get(tree) ?? new Map<number, IrFunction>();
  libraries.set(tree, functions);
  const entry = tree.exports[name];
  const known = functions.get(entry);
  if (known) return known;

  const separate = (id: number): IrFunction | undefined => {
    const exported = Object.keys(tree.exports).find((each) => tree.exports[each] === id);
    return exported === undefined ? undefined : lowerLibraryFunction(tree, exported);
  };
  const program = expand({ tree, entry, separate });
  for (const { reason, subject = '', site } of program.problems) {
    throw new Error(`The library function ${name} does not compile at ${site.file}:${site.line}: ${reason} ${subject}`);
  }
  const { parameters, body, result } = writeForKinds(new Graph(program), []);
  const lowered = simplifyFunction({ name, parameters, body, result: result! });
  functions.set(entry, lowered);
  return lowered;
}

export interface InferredKind {
  readonly type: Type;
  readonly cause?: Cause;
}

/** The types that each of the tree's variables takes, for the likeliest inputs. A helper's may have several. */
export function inferredKinds(tree: KernelTree): Map<number, InferredKind[]> {
  const { graph } = expanded(tree);
  const typing = inferTypes(graph, likelyKinds(tree).kinds);
  const types = new Map<number, InferredKind[]>();
  const later = graph.program.cells.filter(({ variable }) => variable);
  for (const [id, cell] of graph.program.bindings) {
    const lifetimes = [cell, ...later.filter(({ variable }) => variable === cell)];
    const kinds = lifetimes.map((each) => ({ type: typing.type(each), cause: typing.causeOf(each) }));
    types.set(id, [...(types.get(id) ?? []), ...kinds]);
  }
  return types;
}
