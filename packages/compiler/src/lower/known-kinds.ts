/** Lowering for known kinds of input. It is all of this folder that a running program needs. */
import type { InputKind } from '../../../format/src/descriptor.js';
import type { KernelTree, LibraryTree } from '../../../format/src/tree/nodes.js';
import type { IrFunction, IrKernel } from '../ir/nodes.js';
import { simplify, simplifyFunction } from '../simplify/index.js';
import { expand } from './expand/index.js';
import { Graph } from './kinds/graph.js';
import { inferTypes } from './kinds/index.js';
import type { LikelyKinds } from './kinds/inputs.js';
import { writeBody, type TypedBody } from './typed/index.js';
import { KnownRules } from './typed/known-rules.js';

interface Expanded {
  readonly graph: Graph;
  readonly kernels: Map<string, IrKernel>;
  likely?: LikelyKinds;
}

const expansions = new WeakMap<KernelTree, Expanded>();
const libraries = new WeakMap<LibraryTree, Map<number, IrFunction>>();

export function expanded(tree: KernelTree): Expanded {
  const known = expansions.get(tree) ?? { graph: new Graph(expand({ ...tree, tree })), kernels: new Map() };
  expansions.set(tree, known);
  return known;
}

function writeForKinds(graph: Graph, kinds: readonly InputKind[]): TypedBody {
  const typing = inferTypes(graph, kinds);
  return writeBody(graph, (writer) => new KnownRules(writer, typing));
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
