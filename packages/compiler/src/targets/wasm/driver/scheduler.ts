/**
 * The exported `work(frame, job, share, stage, most)`: claims and runs up to `most` units of a stage, from
 * `share` first, and gives the stage to look at next. It is in the module so that all threads run one code.
 */
import {
  CACHE_LINE,
  CELL_BYTES,
  HEADER_BYTES,
  JOB,
  SLOT,
  SLOT_BYTES,
} from '../../../../../format/src/contracts/frame.js';
import type { Code, WasmFunction } from '../encode/binary.js';
import { call, FunctionWriter, type Local, type BranchTarget } from '../encode/function-writer.js';
import { access, i32, i64, ins } from '../encode/instructions.js';
import type { ModuleWriter } from '../encode/module-writer.js';
import { ALONE } from '../layout/gang-shape.js';
import { Gang, only, scalar, type Value } from '../vectorise/gang.js';
import { Arithmetic } from '../vectorise/operations.js';
import type { SumFunctions } from './sums.js';
import { isTrialDue } from './trials.js';

const FEWEST_LEFT_FOR_TRIAL = 8;

const number = (code: Code): Value => scalar('u32', code);
const wide = (value: Value): Code => ins('i64.extend_i32_u', only(value));
const low = (code: Code): Value => number(ins('i32.wrap_i64', code));

export function writeScheduler(
  module: ModuleWriter,
  runUnits: number,
  hasTrials: boolean,
  sums?: SumFunctions,
): WasmFunction {
  return new Scheduler(module, runUnits, hasTrials, sums).write();
}

class Scheduler {
  readonly #fn = new FunctionWriter(['i32', 'i32', 'i32', 'i32', 'i32']);
  readonly #gang: Gang;
  readonly #op: Arithmetic['op'];
  readonly #frame = this.#fn.parameters[0].get;
  readonly #job = this.#fn.parameters[1].get;
  readonly #share = this.#fn.parameters[2];
  readonly #stage = number(this.#fn.parameters[3].get);
  readonly #most = number(this.#fn.parameters[4].get);
  readonly #ran = this.#fn.hold('i32', i32(0));
  readonly #nextStage = this.#fn.hold('i32', ins('i32.add', only(this.#stage), i32(1)));

  constructor(
    readonly module: ModuleWriter,
    readonly runUnits: number,
    readonly hasTrials: boolean,
    readonly sums: SumFunctions | undefined,
  ) {
    this.#gang = new Gang(module, this.#fn, ALONE);
    const math = new Arithmetic(this.#gang);
    this.#op = math.op.bind(math);
  }

  write(): WasmFunction {
    const [fn, op] = [this.#fn, this.#op];
    const template = op('rem', this.#stage, this.#setting('templateCount'));
    const chunk = op('select', this.#isChained(), 0, this.#stage);
    const first = op('mul', chunk, this.#setting('stageUnits'));
    const count = op('min', this.#setting('stageUnits'), op('sub', this.#setting('units'), first));
    this.#adopt(template, op('add', chunk, 1));

    const left = fn.hold('i32', only(this.#setting('shares')));
    fn.block((out) => {
      fn.loop((nextShare) => {
        this.#drainShare(first, count, out);
        fn.set(this.#share, only(op('rem', op('add', number(this.#share.get), 1), this.#setting('shares'))));
        fn.set(left, ins('i32.sub', left.get, i32(1)));
        fn.branch(nextShare, left.get);
      });
    });
    fn.when(this.#ran.get, () => this.#account(template, count));
    fn.emit(this.#nextStage.get);
    return { ...fn.finish(['i32']), exportAs: 'work' };
  }

  #setting(name: keyof typeof JOB): Value {
    return number(this.#fn.hoist(name, 'i32', access('i32.load', this.#job, JOB[name] * CELL_BYTES)));
  }

  #isChained(): Value {
    return scalar('bool', only(this.#setting('chained')));
  }

  #adopt(template: Value, key: Value): void {
    const [fn, op] = [this.#fn, this.#op];
    const [offset, wanted] = [SLOT.template * SLOT_BYTES, ins('f64.convert_i32_u', only(key))];
    const source = op('add', this.#setting('templates'), op('mul', template, this.#setting('templateBytes')));
    const [to, from] = [this.#frame, only(source)].map((address) => ins('i32.add', address, i32(HEADER_BYTES)));
    fn.when(ins('f64.ne', access('f64.load', this.#frame, offset), wanted), () => {
      fn.emit(ins('memory.copy', to, from, i32(this.module.frameBytes - HEADER_BYTES)), 0, 0);
      fn.emit(access('f64.store', this.#frame, offset, wanted));
    });
  }

  #drainShare(first: Value, count: Value, out: BranchTarget): void {
    const [fn, op] = [this.#fn, this.#op];
    const share = number(this.#share.get);
    const edge = (of: Value): Value =>
      number(
        fn.hold(
          'i32',
          only(low(ins('i64.div_u', ins('i64.mul', wide(count), wide(of)), wide(this.#setting('shares'))))),
        ).get,
      );
    const start = edge(share);
    const length = op('sub', edge(op('add', share, 1)), start);
    const claims = ins('i32.add', this.#job, only(op('mul', share, CACHE_LINE)));
    const leaveIf = (condition: Code, next: Value): void =>
      fn.when(condition, () => {
        fn.set(this.#nextStage, only(next));
        fn.branch(out);
      });

    fn.block((drained) => {
      fn.loop((again) => {
        const seen = fn.hold('i64', access('i64.atomic.load', claims, JOB.claims * CELL_BYTES));
        const seenStage = low(ins('i64.shr_u', seen.get, i64(32)));
        // A thread moves on only when it has found every share empty.
        leaveIf(only(op('gt', seenStage, this.#stage)), seenStage);
        const taken = op('select', op('eq', seenStage, this.#stage), low(seen.get), 0);
        fn.branch(drained, only(op('ge', taken, length)));
        const allowed = op('sub', this.#most, number(this.#ran.get));
        leaveIf(ins('i32.or', ins('i32.eqz', only(allowed)), this.#gang.isStopped), this.#stage);

        // Claims shrink as a share runs out, so that threads finish together.
        const left = op('sub', length, taken);
        const reach = op('select', op('ne', this.#setting('startsSlowly'), 0), op('min', left, taken), left);
        const wanted = op('min', op('max', op('shr', reach, 2), this.#setting('least')), this.#setting('grain'));
        const size = op('min', op('min', op('max', wanted, this.#roomForTrial(left)), left), allowed);
        fn.branch(again, this.#losesClaim(claims, seen, op('add', taken, size)));
        this.#run(op('add', op('add', first, start), taken), size);
        fn.branch(again);
      });
    });
  }

  /** The fewest units to claim: two if a trial is due, since it times one each way. */
  #roomForTrial(left: Value): Value | number {
    if (!this.hasTrials) return 1;
    const isDue = this.#op('and', scalar('bool', isTrialDue(this.#frame)), this.#op('ge', left, FEWEST_LEFT_FOR_TRIAL));
    return this.#op('select', isDue, number(i32(2)), 1);
  }

  #losesClaim(claims: Code, seen: Local, taken: Value): Code {
    const pair = ins('i64.or', ins('i64.shl', wide(this.#stage), i64(32)), wide(taken));
    return ins('i64.ne', access('i64.atomic.rmw.cmpxchg', claims, JOB.claims * CELL_BYTES, seen.get, pair), seen.get);
  }

  #run(from: Value, size: Value): void {
    const [fn, op, { sums }] = [this.#fn, this.#op, this];
    const units = [only(from), only(op('add', from, size))];
    const pass = op('select', this.#isChained(), this.#stage, 0);
    const runItems = (): void => {
      if (sums) fn.emit(call(sums.open, this.#frame, this.#job));
      fn.emit(call(this.runUnits, this.#frame, only(pass), units));
      const offset = SLOT.done * SLOT_BYTES;
      const done = ins('f64.add', access('f64.load', this.#frame, offset), ins('f64.convert_i32_u', only(size)));
      fn.emit(access('f64.store', this.#frame, offset, done));
    };
    const isAdding = ins('i32.eq', only(this.#stage), only(this.#setting('addingStage')));
    if (sums) fn.when(isAdding, () => fn.emit(call(sums.addUp, this.#job, units)), runItems);
    else runItems();
    fn.set(this.#ran, ins('i32.add', this.#ran.get, only(size)));
  }

  /** The thread that runs a stage's last unit ends it. */
  #account(template: Value, count: Value): void {
    const [fn, op] = [this.#fn, this.#op];
    const cells = ins('i32.add', this.#job, only(op('mul', template, CELL_BYTES)));
    const [open, done, ended] = [JOB.open, JOB.done, JOB.ended].map((cell) => cell * CELL_BYTES);
    const total = ins('i32.add', access('i32.atomic.rmw.add', cells, done, this.#ran.get), this.#ran.get);
    fn.when(ins('i32.eq', total, only(count)), () => {
      fn.emit(access('i32.atomic.store', cells, done, i32(0)));
      fn.emit(access('i32.atomic.store', cells, ended, only(op('add', this.#stage, 1))));
      fn.when(only(this.#isChained()), () => {
        fn.emit(access('i32.atomic.rmw.add', this.#job, open, i32(1)), ins('drop'));
        fn.emit(access('memory.atomic.notify', this.#job, open, i32(-1)), ins('drop'));
      });
    });
  }
}
