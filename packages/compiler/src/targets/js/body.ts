import { needsUserGroups } from '../../ir/ids.js';
import type { Block, Dimension, IrKernel } from '../../ir/nodes.js';
import { arraysOf, someStmt } from '../../ir/walk.js';
import { stabiliseSums } from '../../loops/long-sums.js';
import { splitAtBarriers } from '../../schedule/barriers/split.js';
import { uniformBarriers } from '../../schedule/barriers/uniform.js';
import { Bindings } from './bindings.js';
import { braces, type Line } from './code.js';
import type { Context } from './expressions.js';
import { interleaveItems } from './interleave.js';
import { eachGroup, eachItem } from './loops.js';
import { clearArray, mayRunLong, printScope } from './statements.js';

export interface BodyOptions extends Pick<Context, 'places' | 'hooks' | 'lists' | 'rank'> {
  /** Innermost first. */
  readonly order: readonly Dimension[];
}

/** Prints a kernel as the property `key`, a `JsLoader`. */
export function printLoader(key: string, kernel: IrKernel, { order, places, hooks, lists, rank }: BodyOptions): Line[] {
  const grouped = needsUserGroups(kernel.body);
  // The general body is not specialised, so any of its sums may be long.
  const stable = (block: Block): Block =>
    hooks || kernel.hasLongSums ? stabiliseSums(block, { blocks: hooks || grouped ? 'tests' : 'restarts' }) : block;
  const item = { ...kernel, body: stable(kernel.body) };
  const { body } = grouped ? splitAtBarriers(uniformBarriers(item)) : item;
  const interleaved = grouped || hooks || lists ? undefined : interleaveItems(kernel.body, order[0]);
  const bindings = new Bindings(body);
  const countdown = hooks && someStmt(body, mayRunLong) ? bindings.names.outer('untilPause') : undefined;
  const context = { bindings, places, hooks, grouped, countdown, lists, rank };
  const several = interleaved && { lines: printScope(context, stable(interleaved.body)), items: interleaved.items };
  const loops = grouped ? printGroups(context, body) : eachItem(context, order, printScope(context, body), several);
  const head = `return function${countdown ? '*' : ''} ${bindings.names.outer('run')}(${bindings.part}) {`;
  const run = braces(
    head,
    [...bindings.lines.part, ...(countdown ? [{ text: `let ${countdown} = 0;` }] : []), ...loops],
    '};',
  );
  const bind = braces(`return (${bindings.arrays}) => {`, [...bindings.lines.bind, ...run], '};');
  // A store to a frozen list must throw.
  const strict = lists ? [{ text: '"use strict";' }] : [];
  return braces(`${key}(${bindings.globals}, ${bindings.fault}) {`, [...strict, ...bindings.lines.load, ...bind], '},');
}

function printGroups(context: Context, body: Block): readonly Line[] {
  const shared = arraysOf(body).filter((array) => array.space === 'group' && !array.scratch);
  const clears = shared.map((array) => ({ text: clearArray(context, array) }));
  return eachGroup(context, [...clears, ...printScope(context, body)]);
}
