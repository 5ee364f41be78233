/** What kind of number a variable is, in words, for an editor's hover. */
import type { Type } from '../../../compiler/src/ir/nodes.js';
import { inferredKinds, type InferredKind } from '../../../compiler/src/lower/index.js';
import type { Cause } from '../../../compiler/src/lower/kinds/index.js';
import type { Expression, KernelTree } from '../../../format/src/tree/nodes.js';

export interface Place {
  /** As the tree names it. */
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

const WORDS: Partial<Record<Type, string>> = {
  i32: 'an exact integer',
  u32: 'an exact integer, never negative',
  i64: 'an exact integer, up to 2^53',
  f32: 'a 32-bit float',
  f64: 'a double',
};

const CAUSES: Record<Cause, string> = {
  option: 'by the `precision` option',
  plain: 'as in JavaScript',
  floats: 'since it comes from a Float32Array or an f32',
  doubles: 'since it meets a list, a Float64Array, an f64 or a number outside the range of float32',
  widened: 'since float32 might not end its loop, or give the right integer',
  roundedEarly: 'since it is only ever used as one',
};

function describe({ type, cause }: InferredKind): string[] {
  const words = WORDS[type];
  return words ? [`${type} (${words}${cause ? `, ${CAUSES[cause]}` : ''})`] : [];
}

/** A function that is converted for several callers has a variable for each. */
function variablesAt(tree: KernelTree, { file, line, column }: Place): number[] {
  const fileIndex = tree.files.indexOf(file);
  const found: number[] = [];
  const pending: unknown[] = [tree.functions];
  while (pending.length > 0) {
    const node = pending.pop() as Expression | null;
    if (typeof node !== 'object' || node === null) continue;
    if (node.kind !== 'variable') {
      for (const child of Object.values(node)) pending.push(child);
    } else if (node.at[0] === fileIndex && node.at[1] === line) {
      const offset = column - node.at[2];
      if (offset >= 0 && offset <= tree.variables[node.id].name.length) found.push(node.id);
    }
  }
  return found;
}

/** Nothing, unless a local or a parameter of one of the kernels is there, and holds numbers. */
export function describeKindAt(trees: readonly KernelTree[], place: Place): string | undefined {
  const types = trees.flatMap((tree) => {
    const variables = variablesAt(tree, place);
    const kinds = variables.length > 0 ? inferredKinds(tree) : undefined;
    return variables.flatMap((id) => kinds?.get(id) ?? []);
  });
  const words = [...new Set(types.flatMap(describe))];
  return words.length > 1 ? `${words.join(' or ')}, depending on its use` : words[0];
}
