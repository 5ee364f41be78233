import { needsUserGroups } from '../../ir/ids.js';
import type { Block, Dimension, IrKernel } from '../../ir/nodes.js';
import { arraysOf } from '../../ir/walk.js';
import { splitAtBarriers } from '../../schedule/barriers/split.js';
import { uniformBarriers } from '../../schedule/barriers/uniform.js';
import { Bindings } from './bindings.js';
import { braces, type Line } from './code.js';
import type { Context } from './expressions.js';
import { interleaveItems } from './interleave.js';
import { eachGroup, eachItem } from './loops.js';
import { clearArray, printScope } from './statements.js';

export interface BodyOptions extends Pick<Context, 'places' | 'hooks'> {
  /** Innermost first. */
  readonly order: readonly Dimension[];
}

/** Prints a kernel as the property `key`, a `JsLoader`. */
export function printLoader(key: string, kernel: IrKernel, { order, places, hooks }: BodyOptions): Line[] {
  const grouped = needsUserGroups(kernel.body);
  const { body } = grouped ? splitAtBarriers(uniformBarriers(kernel)) : kernel;
  const bindings = new Bindings(body);
  const context = { bindings, places, hooks, grouped };
  const loops = grouped ? printGroups(context, body) : printItems(context, body, order);
  const head = `return function ${bindings.names.outer('run')}(${bindings.part}) {`;
  const run = braces(head, [...bindings.lines.part, ...loops], '};');
  const bind = braces(`return (${bindings.arrays}) => {`, [...bindings.lines.bind, ...run], '};');
  return braces(`${key}(${bindings.globals}, ${bindings.fault}) {`, [...bindings.lines.load, ...bind], '},');
}

function printItems(context: Context, body: Block, order: readonly Dimension[]): readonly Line[] {
  const interleaved = context.hooks ? undefined : interleaveItems(body, order[0]);
  const several = interleaved && { lines: printScope(context, interleaved.body), items: interleaved.items };
  return eachItem(context, order, printScope(context, body), several);
}

function printGroups(context: Context, body: Block): readonly Line[] {
  const shared = arraysOf(body).filter((array) => array.space === 'group' && !array.scratch);
  const clears = shared.map((array) => ({ text: clearArray(context, array) }));
  return eachGroup(context, [...clears, ...printScope(context, body)]);
}
