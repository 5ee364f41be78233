/**
 * Whether gangs or lone items are faster often depends on the data: on how evenly loops end, say. So a
 * thread now and then times both on neighbouring units, and runs the rest the way that has been winning.
 */
import { SLOT, SLOT_BYTES } from '../../../../../format/src/contracts/frame.js';
import { NOW, type Code, type WasmFunction } from '../encode/binary.js';
import { call, FunctionWriter } from '../encode/function-writer.js';
import { access, i32, ins } from '../encode/instructions.js';
import type { ModuleWriter } from '../encode/module-writer.js';
import { ALONE } from '../layout/gang-shape.js';
import { constantValue, Gang, only, scalar, type Value } from '../vectorise/gang.js';
import { Arithmetic } from '../vectorise/operations.js';

/** The share of a thread's time that trials may lose. */
const ALLOWANCE = 0.02;
const MS_PER_TRIAL = 0.001;
/** A larger loss means that the thread was interrupted, or had to compile. */
const LARGEST_RATIO = 8;
/** Lone items must win clearly, since most stretches of cheap items come out nearly even. */
const MARGIN = 0.85;
const MOST_VOTES = 2.5;

/** Whether a thread's budget allows a trial, which needs two units. */
export function isTrialDue(frame: Code): Code {
  return ins('i32.ge_s', access('i32.load', frame, SLOT.credit * SLOT_BYTES + 4), i32(0));
}

/** Wraps two functions `(frame, pass, from, to)` that run units in one of the same form. */
export function writeTrialsFunction(module: ModuleWriter, inGangs: number, alone: number): WasmFunction {
  const fn = new FunctionWriter(['i32', 'i32', 'i32', 'i32']);
  const math = new Arithmetic(new Gang(module, fn, ALONE));
  const op = math.op.bind(math);
  const [frame, pass, from, to] = fn.parameters;
  const get = (slot: number): Value =>
    scalar('f64', fn.hold('f64', access('f64.load', frame.get, slot * SLOT_BYTES)).get);
  const set = (slot: number, value: Value): void =>
    fn.emit(access('f64.store', frame.get, slot * SLOT_BYTES, only(value)));
  const left = (): Value => scalar('u32', ins('i32.sub', to.get, from.get));
  const prefersAlone = (): Value => op('gt', get(SLOT.votes), 0);

  /** Runs the next units, and gives the milliseconds that they took. */
  function timed(isAlone: Value, count: Value): Value {
    const start = scalar('f64', fn.hold('f64', call(NOW)).get);
    const end = fn.hold('i32', ins('i32.add', from.get, only(count))).get;
    const run = (index: number) => (): void => fn.emit(call(index, frame.get, pass.get, from.get, end));
    fn.when(only(isAlone), run(alone), run(inGangs));
    fn.set(from, end);
    return op('sub', scalar('f64', fn.hold('f64', call(NOW)).get), start);
  }

  fn.when(ins('i32.and', isTrialDue(frame.get), only(op('ge', left(), 2))), () => {
    const [piece, isAlone] = [op('max', op('shr', left(), 3), 1), prefersAlone()];
    const challenger = timed(op('not', isAlone), piece);
    const holder = timed(isAlone, piece);
    const [aloneMs, gangsMs] = [op('select', isAlone, holder, challenger), op('select', isAlone, challenger, holder)];
    const vote = op('select', op('lt', aloneMs, op('mul', gangsMs, MARGIN)), constantValue('f64', 1), -1);
    set(SLOT.votes, op('max', op('min', op('add', get(SLOT.votes), vote), MOST_VOTES), -MOST_VOTES));
    const loss = op('max', op('min', op('sub', challenger, holder), op('mul', holder, LARGEST_RATIO)), 0);
    set(SLOT.credit, op('sub', get(SLOT.credit), op('add', loss, MS_PER_TRIAL)));
  });
  fn.when(only(left()), () => {
    const ms = timed(prefersAlone(), left());
    set(SLOT.credit, op('add', get(SLOT.credit), op('mul', ms, ALLOWANCE)));
  });
  return fn.finish();
}
