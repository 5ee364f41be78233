/**
 * The function `(frame, pass, from, to)` that runs some units of work. A unit is one gang, a column of gangs, or one group;
 * they are numbered along the axes in turn.
 */
import { SLOT } from '../../../../../format/src/contracts/frame.js';
import type { Code, WasmFunction } from '../encode/binary.js';
import { call, FunctionWriter } from '../encode/function-writer.js';
import { ins } from '../encode/instructions.js';
import type { ModuleWriter } from '../encode/module-writer.js';
import { ALONE } from '../layout/gang-shape.js';
import type { Layout } from '../layout/layout.js';
import { Gang, only, scalar, type Value } from '../vectorise/gang.js';
import { Arithmetic } from '../vectorise/operations.js';

export function writeUnitsFunction(
  module: ModuleWriter,
  runBox: number,
  { unit, axes, gangAxes = axes }: Layout,
): WasmFunction {
  const fn = new FunctionWriter(['i32', 'i32', 'i32', 'i32']);
  const gang = new Gang(module, fn, ALONE);
  const math = new Arithmetic(gang);
  const op = math.op.bind(math);
  const number = (code: Code): Value => scalar('u32', code);
  const [frame, pass, next, to] = fn.parameters;
  const [first, limit] = [SLOT.first, SLOT.limit].map((slot) =>
    [0, 1, 2].map((axis) => number(gang.slot(slot + axis))),
  );
  const [perLine, lines] = [0, 1].map((axis) =>
    op('add', op('div', op('sub', op('sub', limit[axis], first[axis]), 1), unit[axis]), 1),
  );
  const span = (axis: number, start: Value, count: Value | number): Code[] => {
    const from = op('add', first[axis], op('mul', start, unit[axis]));
    return [
      only(from),
      only(op('min', op('add', first[axis], op('mul', op('add', start, count), unit[axis])), limit[axis])),
    ];
  };

  fn.loop((start) => {
    const left = op('sub', number(to.get), number(next.get));
    const [line, x] = [op('div', number(next.get), perLine), op('rem', number(next.get), perLine)];
    const [z, y] = [op('div', line, lines), op('rem', line, lines)];
    const width = op('min', left, op('sub', perLine, x));
    const height = op('select', op('eq', width, perLine), op('min', op('div', left, perLine), op('sub', lines, y)), 1);
    const spans = [span(0, x, width), span(1, y, height), span(2, z, 1)];
    fn.emit(call(runBox, frame.get, pass.get, ...gangAxes.map((dimension) => spans[axes.indexOf(dimension)])));
    fn.set(next, only(op('add', number(next.get), op('mul', width, height))));
    fn.branch(start, ins('i32.lt_u', next.get, to.get));
  });
  return fn.finish();
}
