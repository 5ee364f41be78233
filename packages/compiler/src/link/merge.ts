/** Puts one tree's functions, variables, inputs and classes after another's. */
import { classKey } from '../../../format/src/tree/columns.js';
import type { Expression, Input, KernelTree, Position, Statement, TreeClass } from '../../../format/src/tree/nodes.js';
import { visitTree } from '../../../format/src/tree/walk.js';

const CLASS_KEYS = new RegExp(`${classKey('')}(\\d+)`, 'g');

/** Two trees may know one class, each with the members that it names. */
function mergeClasses(target: KernelTree, classes: readonly TreeClass[], functions: number, roots: number): number[] {
  const all = (target.classes ??= []);
  const ids: number[] = [];
  for (const type of classes) {
    const known = all.findIndex(({ mark }) => mark === type.mark);
    ids.push(
      known >= 0
        ? known
        : all.push({ ...type, prototype: undefined, ancestors: type.ancestors.map((id) => ids[id]), members: {} }) - 1,
    );
    const own = all[ids.at(-1)!];
    for (const [key, roles] of Object.entries(type.members)) {
      for (const member of Object.values(roles)) member.id += functions;
      if (!Object.hasOwn(own.members, key)) own.members[key] = roles;
    }
    own.isMade ||= type.isMade;
    if (type.prototype !== undefined) own.prototype ??= type.prototype + roots;
  }
  return ids;
}

/** Changes both trees. `roots` is the number of the target's. Gives the part's entry, as it now is. */
export function merge(target: KernelTree, part: KernelTree, roots: number): number {
  const [functions, variables, inputs, files] = [target.functions, target.variables, target.inputs, target.files].map(
    ({ length }) => length,
  );
  const classes = mergeClasses(target, part.classes ?? [], functions, roots);
  const rekey = (key: string): string => key.replace(CLASS_KEYS, (_, id: string) => classKey(classes[Number(id)]));
  const moved = ([file, ...rest]: Position): Position => [file + files, ...rest];
  visitTree(part.functions, (each) => {
    const node = each as Expression | Statement;
    if ('at' in node) node.at = moved(node.at);
    if (node.kind === 'variable') node.id += variables;
    else if (node.kind === 'function') node.id += functions;
    else if (node.kind === 'input') node.id += inputs;
    else if (node.kind === 'linked') node.input += inputs;
    else if (node.kind === 'text' && typeof node.value === 'number') node.value += inputs;
    else if (node.kind === 'instanceof') node.class = classes[node.class];
    else if (node.kind === 'throw' && node.maker) node.maker.root += roots;
    else if (node.kind === 'rows') Object.assign(node, { data: node.data + inputs, bounds: node.bounds + inputs });
    else if (node.kind === 'records')
      node.columns = Object.fromEntries(Object.entries(node.columns).map(([key, id]) => [rekey(key), id + inputs]));
    else if (node.kind === 'object') {
      if (node.input !== undefined) node.input += inputs;
      if (node.identity !== undefined) node.identity += inputs;
      for (const field of node.fields) if (field.kind === 'field') field.key = rekey(field.key);
    }
  });
  for (const fn of part.functions) {
    fn.at = moved(fn.at);
    fn.hoisted &&= fn.hoisted.map((id) => id + variables);
    if (fn.arguments !== undefined) fn.arguments += variables;
  }
  const movedInput = (input: Input): Input =>
    input.shape === 'rowBounds'
      ? { ...input, root: input.root + roots, rows: input.rows + inputs }
      : { ...input, root: input.root + roots };
  for (const input of part.inputs) {
    if ('prototype' in input) input.prototype! += roots;
    if (!('of' in input) || typeof input.of !== 'number') continue;
    const id = part.classes!.findIndex(({ prototype }) => prototype === input.of);
    input.of = target.classes![classes[id]].prototype!;
  }
  target.functions.push(...part.functions);
  target.variables.push(...part.variables);
  target.inputs.push(...part.inputs.map(movedInput));
  target.files.push(...part.files);
  target.bigints ??=
    part.bigints && Object.fromEntries(Object.entries(part.bigints).map(([name, id]) => [name, id + functions]));
  return part.entry + functions;
}
