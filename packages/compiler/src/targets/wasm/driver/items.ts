/** The loops that take gangs through a box of the range, or through the items of a group. */
import { SLOT } from '../../../../../format/src/contracts/frame.js';
import type { Atomic, Block, BuiltinName, Dimension, Expr, IrArray, Label } from '../../../ir/nodes.js';
import { arraysOf, someStmt } from '../../../ir/walk.js';
import type { Code } from '../encode/binary.js';
import { call, FunctionWriter } from '../encode/function-writer.js';
import { fold, i32, ins } from '../encode/instructions.js';
import type { ModuleWriter } from '../encode/module-writer.js';
import { Divergence, shapeOfBuiltin } from '../layout/divergence.js';
import { ALONE, lanesOf } from '../layout/gang-shape.js';
import { HAS_RIVALS, type Layout, type Version } from '../layout/layout.js';
import { openAccumulator } from '../vectorise/accumulators.js';
import { AtomicWriter } from '../vectorise/atomics.js';
import { Expressions } from '../vectorise/expressions.js';
import { Gang, laneNumbers, only, scalar, sequence, type Place, type Value } from '../vectorise/gang.js';
import { LibraryCalls } from '../vectorise/library-calls.js';
import { Masks } from '../vectorise/masks.js';
import { Arithmetic } from '../vectorise/operations.js';
import { BodyWriter, type BodySurroundings } from '../vectorise/statements.js';
import { Storage } from '../vectorise/storage.js';

/** For each of a gang's axes, the first position and the one past the last. */
type Box = readonly (readonly [from: Code, to: Code])[];

const BUILTIN_SLOTS: Partial<Record<BuiltinName, number>> = {
  globalSize: SLOT.size,
  start: SLOT.start,
  end: SLOT.end,
  seed: SLOT.seed,
};

/** Writes a function that runs a box for each version, and gives their indexes. Each takes the frame, the pass, and a `Box`. */
export function writeBoxFunctions(module: ModuleWriter, layout: Layout): number[] {
  const library = new LibraryCalls(module, layout.lengthOf);
  return layout.versions.reduceRight<number[]>((later, version) => {
    const fn = new FunctionWriter(Array<'i32'>(8).fill('i32'));
    new ItemLoops(new Gang(module, fn, version.gangShape), layout, library).write(version, later.at(0));
    return [module.add(fn.finish()), ...later];
  }, []);
}

class ItemLoops implements BodySurroundings {
  readonly variables = new Map();
  readonly accumulators = new Map<Atomic, Place>();
  readonly unbounded: ReadonlyMap<Label, number>;
  readonly storage: Storage;
  readonly call: LibraryCalls['call'];
  drain?: () => void;
  readonly #pass: Code;
  /** By name and dimension: the first item of the gang, or the group. */
  readonly #ids = new Map<string, Code>();

  constructor(
    readonly outer: Gang,
    readonly layout: Layout,
    private readonly library: LibraryCalls,
    storage?: Storage,
  ) {
    this.#pass = outer.fn.parameters[1].get;
    this.storage = storage ?? new Storage(layout.lengthOf, ins('i32.and', this.#pass, i32(1)));
    this.unbounded = layout.unbounded;
    this.call = library.call.bind(library);
  }

  /** Runs what a version can of the box, and leaves the rest to the function `next`. */
  write(version: Version, next: number | undefined): void {
    const gang = this.outer;
    const { fn, gangShape } = gang;
    const [x0, x1, y0, y1, z0, z1] = fn.parameters.slice(2).map((parameter) => parameter.get);
    const fitted = (from: Code, to: Code, step: number): Code =>
      fn.hold('i32', ins('i32.sub', to, ins('i32.rem_u', ins('i32.sub', to, from), i32(step)))).get;
    const [x, y] = [version.isPartial ? x1 : fitted(x0, x1, lanesOf(gangShape)), fitted(y0, y1, gangShape.rows)];
    const passOn = (...edges: Code[]): void => fn.emit(call(next!, gang.frame, this.#pass, edges));
    const box: Box = [
      [x0, x],
      [y0, y],
      [z0, z1],
    ];
    if (version.queue) this.#openQueue(version.queue);
    this.#sweep(gang, this.layout.localSize ? 'groupId' : 'globalId', box, version, passOn);
    this.drain?.();
    if (next === undefined) return;
    if (!version.isPartial) fn.when(ins('i32.lt_s', x, x1), () => passOn(x, x1, y0, y, z0, z1));
    fn.when(ins('i32.lt_s', y, y1), () => passOn(x0, x1, y, y1, z0, z1));
  }

  /** The queue is the thread's, and a function of its own drains it. */
  #openQueue({ arrays, drain }: NonNullable<Version['queue']>): void {
    const { module, fn, frame } = this.outer;
    for (const array of arrays) this.storage.allocate(this.outer, array);
    this.variables.set(HAS_RIVALS, scalar('bool', ins('i32.eqz', this.outer.slot(SLOT.alone))));
    const alone = new Gang(module, new FunctionWriter(['i32', 'i32']), ALONE);
    new ItemLoops(alone, this.layout, this.library, this.storage).#run(alone, drain);
    const index = module.add(alone.fn.finish());
    this.drain = () => fn.emit(call(index, frame, this.#pass));
  }

  eachItem({ module, fn }: Gang, body: Block): void {
    const { axes, gangShapes, localSize } = this.layout;
    const [width, height, depth] = axes.map((dimension) => localSize![dimension]);
    let done = 0;
    for (const gangShape of gangShapes.get(body)!) {
      const end = width - ((width - done) % lanesOf(gangShape));
      if (end === done || height % gangShape.rows !== 0) continue;
      const box: Box = [
        [i32(done), i32(end)],
        [i32(0), i32(height)],
        [i32(0), i32(depth)],
      ];
      fn.scoped(() => this.#sweep(new Gang(module, fn, gangShape), 'localId', box, { gangShape, body }));
      done = end;
    }
  }

  builtin(gang: Gang, name: BuiltinName, dimension: Dimension): Value {
    if (name === 'passId') return scalar('i32', this.#pass);
    if (name === 'subgroupLane') return laneNumbers;
    const slot = BUILTIN_SLOTS[name];
    if (slot !== undefined) return scalar(name === 'seed' ? 'u32' : 'i32', gang.slot(slot + dimension));
    const first = this.#ids.get(`${name === 'tileFirst' ? 'globalId' : name} ${dimension}`);
    if (first === undefined) throw new Error(`${name} is not known here`);
    const shape = shapeOfBuiltin(name, dimension, gang.gangShape);
    return { type: 'i32', shape, cells: sequence(gang.rowsOf(shape)).map((row) => [ins('i32.add', first, i32(row))]) };
  }

  #sweep(gang: Gang, id: BuiltinName, box: Box, version: Version, passOn?: (...edges: Code[]) => void): void {
    const { fn, gangShape } = gang;
    const { body, test, probes = [], isPartial, columns } = version;
    const { gangAxes = this.layout.axes } = this.layout;
    const steps = [lanesOf(gangShape), gangShape.rows, 1];
    const positions: Code[] = [];
    const expressions = (): Expressions => new Expressions(gang, new Masks(gang), this);
    const valueOf = (expr: Expr): Code => only(expressions().value(expr));
    const width = (): Value =>
      new Arithmetic(gang).op('min', scalar('i32', ins('i32.sub', box[0][1], positions[0])), steps[0]);
    const run = (): void => {
      if (id === 'groupId') for (const array of arraysOf(body).filter(isShared)) this.storage.allocate(gang, array);
      this.#run(gang, body, isPartial ? new Arithmetic(gang).op('lt', laneNumbers, width()) : undefined);
    };
    const fits = (): Code =>
      fold('i32.and', [
        ...(test ? [valueOf(test)] : []),
        ...probes.map((probe) => gang.all(expressions().reach(probe).mask!)),
      ]);
    const passOnGang = (): void => {
      const extents = [isPartial ? only(width()) : i32(steps[0]), ...steps.slice(1).map(i32)];
      passOn!(positions.map((position, axis) => [position, ins('i32.add', position, extents[axis])]));
    };
    const along =
      (axis: number, inside: () => void, tests = false) =>
      (): void => {
        const [from, to] = box[axis];
        const position = fn.hold('i32', from);
        positions[axis] = position.get;
        this.#ids.set(`${id} ${gangAxes[axis]}`, position.get);
        const hasMore = ins('i32.lt_s', position.get, to);
        const step = (work: () => void): void => {
          work();
          fn.set(position, ins('i32.add', position.get, i32(steps[axis])));
        };
        // V8 moves no computation out of a branch in a loop. So the gangs that fit have a loop of their own.
        const whileFitting = (): void =>
          fn.loop((start) => {
            step(inside);
            fn.when(hasMore, () => fn.branch(start, fits()));
          });
        fn.loop((start) => {
          if (tests && (test || probes.length > 0)) fn.when(fits(), whileFitting, () => step(passOnGang));
          else step(inside);
          fn.branch(start, hasMore);
        });
      };
    const column = (): void => {
      const { panels, key } = columns!;
      if (panels.length === 0) return along(1, run, true)();
      const filled = fn.hold('i32', i32(-1));
      const fillAndRun = (): void => {
        const wanted = valueOf(key);
        fn.when(ins('i32.ne', wanted, filled.get), () => {
          fn.set(filled, wanted);
          this.#run(new Gang(gang.module, fn, { ...gangShape, rows: 1, down: undefined }), panels);
        });
        run();
      };
      along(1, fillAndRun, true)();
    };
    const plane = columns ? along(0, column) : along(1, along(0, run, true));
    const hasItems = fold(
      'i32.and',
      box.map(([from, to]) => ins('i32.lt_s', from, to)),
    );
    fn.when(hasItems, () => (id === 'groupId' ? along(2, plane)() : this.#accumulating(gang, body, along(2, plane))));
  }

  #run(gang: Gang, body: Block, active?: Value): void {
    new BodyWriter(gang, new Divergence(body, gang.gangShape), this, active).block(body);
  }

  /** Keeps the totals of a body's atomics in registers, and adds them to their arrays after its loops. */
  #accumulating(gang: Gang, body: Block, writeLoops: () => void): void {
    const updates = this.layout.accumulated.filter((update) => someStmt(body, (stmt) => stmt === update));
    for (const update of updates) this.accumulators.set(update, openAccumulator(gang, update));
    writeLoops();
    for (const update of updates) {
      const { op, array, index } = update;
      const expressions = new Expressions(gang, new Masks(gang), this);
      const atomic = {
        op,
        operands: [this.accumulators.get(update)!],
        exclusive: this.storage.isExclusive(gang, array),
      };
      // Perhaps no item came to the update, so its index may never have been checked.
      new AtomicWriter(expressions.memory).performBlind(array, atomic, (element) =>
        expressions.reach({ array, index }, element),
      );
    }
  }
}

function isShared(array: IrArray): boolean {
  return array.space === 'group';
}
