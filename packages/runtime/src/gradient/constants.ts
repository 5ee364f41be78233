/** Finds numbers that depend on the inputs, and that a call would take for constants. Their share of the gradient would be lost. */
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import { getOrAdd } from '../../../format/src/maps.js';
import { visitTree } from '../../../format/src/tree/walk.js';
import type { Request } from '../call/call.js';
import { definitionOf, type Compiled } from '../call/descriptors.js';
import { forEachSetting } from '../call/pack/aliases.js';
import type { Floats } from './arguments.js';
import { isList, isTyped, type Piece } from './pieces.js';
import { refusal, siteOfInput, treeOf } from './refusals.js';

interface Table {
  readonly name: string;
  readonly values: readonly unknown[];
}

const tables = new WeakMap<ConvertedDescriptor, Table[]>();

function tablesOf(descriptor: ConvertedDescriptor): Table[] {
  if (!tables.has(descriptor)) {
    const found: Table[] = [];
    if (descriptor.tree.includes('"table"'))
      visitTree(treeOf(descriptor).functions, (node) => node.kind === 'table' && found.push(node));
    tables.set(descriptor, found);
  }
  return tables.get(descriptor)!;
}

/** Equal numbers may be chance. The kernel's check of its tables notices a change only to the very array. */
function isChecked(input: Floats, kernel: object): boolean {
  const { changed } = definitionOf(kernel) as Partial<Compiled>;
  const [before, first] = [changed?.(kernel), input[0]];
  input[0] = first === 0 ? 1 : 0;
  try {
    return changed?.(kernel) !== before;
  } finally {
    input[0] = first;
  }
}

/** A build copies a constant table into the kernel. `isRead` says that some call reads the array itself. */
export function checkNotCompiledIn(input: Floats, isRead: boolean, { descriptor, owner }: Request): void {
  const table = tablesOf(descriptor).find(
    ({ values }) => values.length === input.length && values.every((value, i) => Number(value) === input[i]),
  );
  if (!table || input.length === 0 || (isRead && !Object.isFrozen(input) && !isChecked(input, owner))) return;
  const why = `\`${table.name}\` was compiled in. Do not freeze an input, or declare it readonly or const`;
  throw refusal(descriptor.name, why, siteOfInput(descriptor));
}

/** The properties of the host's objects into which calls have put numbers that depend on the inputs. */
export class VariedProperties {
  readonly #holders = new Map<string, Set<unknown>>();

  add(piece: Piece): void {
    if (isTyped(piece) || isList(piece)) return;
    const holders = getOrAdd(this.#holders, piece.key, () => new Set());
    for (const record of piece.records) holders.add(record);
  }

  /** A setting such as `sun.x` is read as its call is made, and so before any call has run. */
  checkSettings(request: Request): void {
    if (this.#holders.size === 0) return;
    const { descriptor } = request;
    forEachSetting(request, (name, holder, key) => {
      if (!this.#holders.get(key)?.has(holder)) return;
      const why = `it reads \`${name}\` as the call is made, before an earlier call writes it. Reach that object through a list`;
      const input = descriptor.inputs.findIndex((each) => each.name === name);
      throw refusal(descriptor.name, why, siteOfInput(descriptor, input));
    });
  }
}
