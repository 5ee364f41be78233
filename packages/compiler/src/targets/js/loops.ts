/** The loops over items and groups that stand around a kernel's own code. */
import { DIMENSIONS } from '../../ir/ids.js';
import type { Dimension } from '../../ir/nodes.js';
import { braces, list, type Line } from './code.js';
import { printBuiltin, sizeFromPart, type Context } from './expressions.js';

export function watchName({ bindings }: Context): string {
  return bindings.fromPart('watch', 'watch').text;
}

export function itemIds(context: Context): string {
  return list(DIMENSIONS.map((d) => printBuiltin(context, 'globalId', d)));
}

function countUp(counter: string, from: string, to: string, body: readonly Line[]): Line[] {
  return braces(`for (let ${counter} = ${from}; ${counter} < ${to}; ${counter}++) {`, body);
}

function partBounds(context: Context, dimension: Dimension): string[] {
  return [sizeFromPart(context, 'from', 'start', dimension).text, sizeFromPart(context, 'to', 'end', dimension).text];
}

function announced(context: Context, item: readonly Line[]): readonly Line[] {
  return context.hooks ? [{ text: `${watchName(context)}?.item(${itemIds(context)});` }, ...item] : item;
}

/** The code for several items that follow one another in the innermost dimension. */
export interface Several {
  readonly lines: readonly Line[];
  readonly items: number;
}

/** `order` has the innermost dimension first. */
export function eachItem(
  context: Context,
  order: readonly Dimension[],
  item: readonly Line[],
  several?: Several,
): readonly Line[] {
  return order
    .filter((d) => d < context.rank)
    .reduce(
      (inner, d) => {
        const [from, to] = partBounds(context, d);
        const id = printBuiltin(context, 'globalId', d).text;
        if (!several || d !== order[0]) return countUp(id, from, to, inner);
        return [
          { text: `let ${id} = ${from};` },
          ...braces(`for (; ${id} <= ${to} - ${several.items}; ${id} += ${several.items}) {`, several.lines),
          ...braces(`for (; ${id} < ${to}; ${id}++) {`, inner),
        ];
      },
      announced(context, item),
    );
}

export function eachGroup(context: Context, group: readonly Line[]): readonly Line[] {
  const start = context.hooks ? [{ text: `${watchName(context)}?.group();` }] : [];
  return DIMENSIONS.reduce(
    (inner, d) => {
      const size = printBuiltin(context, 'localSize', d).text;
      const [from, to] = partBounds(context, d).map((bound) => `((${bound} / ${size}) | 0)`);
      return countUp(printBuiltin(context, 'groupId', d).text, from, to, inner);
    },
    [...start, ...group],
  );
}

export function eachLocalItem(context: Context, item: readonly Line[]): Line[] {
  return DIMENSIONS.reduce(
    (inner, d) => {
      const [global, group, local, size] = (['globalId', 'groupId', 'localId', 'localSize'] as const).map(
        (name) => printBuiltin(context, name, d).text,
      );
      return countUp(local, '0', size, [{ text: `const ${global} = (${group} * ${size} + ${local}) | 0;` }, ...inner]);
    },
    [...announced(context, item)],
  );
}
