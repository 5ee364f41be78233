/** Lowers a kernel for known kinds of input, or a function of the library. */
import type { InputKind } from '../../../format/src/descriptor.js';
import { getOrAdd } from '../../../format/src/maps.js';
import type { KernelTree, LibraryTree } from '../../../format/src/tree/nodes.js';
import type { IrFunction, IrKernel } from '../ir/nodes.js';
import { simplifyFunction } from '../simplify/index.js';
import { expand } from './expand/index.js';
import { Graph } from './kinds/graph.js';
import { expandedOf, lowerProgram, writeForKinds, type Expanded } from './program.js';

const libraries = new WeakMap<LibraryTree, Map<number, IrFunction>>();

export function expanded(tree: KernelTree): Expanded {
  return expandedOf(expand({ ...tree, tree }));
}

/** The kernel for these kinds of input, with every check. */
export function lower(tree: KernelTree, kinds: readonly InputKind[]): IrKernel {
  return lowerProgram(tree, expand({ ...tree, tree }), kinds);
}

/** The library's other exported functions stay calls. */
export function lowerLibraryFunction(tree: LibraryTree, name: string): IrFunction {
  const functions = getOrAdd(libraries, tree, () => new Map<number, IrFunction>());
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
