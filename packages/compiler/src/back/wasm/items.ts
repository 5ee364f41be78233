/** The loops that take gangs through a box of the range, or through the items of a group. */
import type { Block, BuiltinName, Dimension, IrArray, Label } from '../../ir/nodes.js';
import { arraysOf, someStmt } from '../../ir/walk.js';
import { Divergence, shapeOfBuiltin } from '../../passes/wasm/divergence.js';
import { ALONE, lanesOf, type Formation } from '../../passes/wasm/formation.js';
import type { Layout } from '../../passes/wasm/index.js';
import type { AtomicStmt } from '../../passes/wasm/reductions.js';
import { openAccumulator } from './accumulators.js';
import { AtomicWriter } from './atomics.js';
import type { Code } from './binary.js';
import { Expressions } from './expressions.js';
import { SLOT } from './frame.js';
import { call, FunctionWriter } from './function-writer.js';
import { Gang, scalar, sequence, type Place, type Value } from './gang.js';
import { fold, i32, ins } from './instructions.js';
import { LibraryCalls } from './library-calls.js';
import { Masks } from './masks.js';
import type { ModuleWriter } from './module-writer.js';
import { BodyWriter, type BodySurroundings } from './statements.js';
import { Storage } from './storage.js';

/** For each axis, the first position and the one past the last. */
type Box = readonly (readonly [from: Code, to: Code])[];

const BUILTIN_SLOTS: Partial<Record<BuiltinName, number>> = {
  globalSize: SLOT.size,
  seed: SLOT.seed,
};

/** Those that go through the range. Groups go one by one. */
export function outerFormations({ formations, kernel }: Layout): readonly Formation[] {
  return formations.get(kernel.body) ?? [ALONE];
}

/** Writes a function that runs a box for each formation, and gives their indexes. Each takes the frame, the pass, and a `Box`. */
export function writeBoxFunctions(module: ModuleWriter, layout: Layout): number[] {
  const library = new LibraryCalls(module, layout.lengthOf);
  return outerFormations(layout).reduceRight<number[]>((smaller, formation) => {
    const fn = new FunctionWriter(Array<'i32'>(8).fill('i32'));
    new ItemLoops(new Gang(module, fn, formation), layout, library).write(smaller.at(0));
    return [module.add(fn.finish()), ...smaller];
  }, []);
}

class ItemLoops implements BodySurroundings {
  readonly variables = new Map();
  readonly accumulators = new Map<AtomicStmt, Place>();
  readonly unbounded: ReadonlySet<Label>;
  readonly storage: Storage;
  readonly checked: boolean;
  readonly call: LibraryCalls['call'];
  readonly #pass: Code;
  /** By name and dimension: the first item of the gang, or the group. */
  readonly #ids = new Map<string, Code>();

  constructor(
    readonly outer: Gang,
    readonly layout: Layout,
    library: LibraryCalls,
  ) {
    this.#pass = outer.fn.parameters[1].get;
    this.storage = new Storage(layout.lengthOf, ins('i32.and', this.#pass, i32(1)));
    this.unbounded = layout.unbounded;
    this.checked = !layout.kernel.options.unchecked;
    this.call = library.call.bind(library);
  }

  /** Runs the part of the box that whole gangs cover, and leaves its edges to the function `smaller`. */
  write(smaller: number | undefined): void {
    const { fn, formation, frame } = this.outer;
    const { kernel, localSize } = this.layout;
    const [x0, x1, y0, y1, z0, z1] = fn.parameters.slice(2).map((parameter) => parameter.get);
    const fitted = (from: Code, to: Code, step: number): Code =>
      fn.hold('i32', ins('i32.sub', to, ins('i32.rem_u', ins('i32.sub', to, from), i32(step)))).get;
    const [x, y] = [fitted(x0, x1, lanesOf(formation)), fitted(y0, y1, formation.rows)];
    const box: Box = [
      [x0, x],
      [y0, y],
      [z0, z1],
    ];
    this.#sweep(
      this.outer,
      localSize ? 'groupId' : 'globalId',
      box,
      kernel.body,
      arraysOf(kernel.body).filter(isShared),
    );
    if (smaller === undefined) return;
    fn.when(ins('i32.lt_s', x, x1), () => fn.emit(call(smaller, frame, this.#pass, x, x1, y0, y, z0, z1)));
    fn.when(ins('i32.lt_s', y, y1), () => fn.emit(call(smaller, frame, this.#pass, x0, x1, y, y1, z0, z1)));
  }

  eachItem({ module, fn }: Gang, body: Block): void {
    const { axes, formations, localSize } = this.layout;
    const [width, height, depth] = axes.map((dimension) => localSize![dimension]);
    let done = 0;
    for (const formation of formations.get(body)!) {
      const end = width - ((width - done) % lanesOf(formation));
      if (end === done || height % formation.rows !== 0) continue;
      const box: Box = [
        [i32(done), i32(end)],
        [i32(0), i32(height)],
        [i32(0), i32(depth)],
      ];
      fn.scoped(() => this.#sweep(new Gang(module, fn, formation), 'localId', box, body));
      done = end;
    }
  }

  builtin(gang: Gang, name: BuiltinName, dimension: Dimension): Value {
    if (name === 'passId') return scalar('i32', this.#pass);
    const slot = BUILTIN_SLOTS[name];
    if (slot !== undefined) return scalar(name === 'seed' ? 'u32' : 'i32', gang.slot(slot + dimension));
    const first = this.#ids.get(`${name} ${dimension}`);
    if (first === undefined) throw new Error(`${name} is not known here`);
    const shape = shapeOfBuiltin(name, dimension, gang.formation);
    return { type: 'i32', shape, cells: sequence(gang.rowsOf(shape)).map((row) => [ins('i32.add', first, i32(row))]) };
  }

  #sweep(gang: Gang, id: BuiltinName, box: Box, body: Block, groupArrays: readonly IrArray[] = []): void {
    const { fn, formation } = gang;
    const steps = [lanesOf(formation), formation.rows, 1];
    const nest = (axis: number): void => {
      if (axis < 0) {
        for (const array of groupArrays) this.storage.allocate(gang, array);
        return new BodyWriter(gang, new Divergence(body, formation), this).block(body);
      }
      const [from, to] = box[axis];
      const position = fn.hold('i32', from);
      this.#ids.set(`${id} ${this.layout.axes[axis]}`, position.get);
      fn.loop((start) => {
        nest(axis - 1);
        fn.set(position, ins('i32.add', position.get, i32(steps[axis])));
        fn.branch(start, ins('i32.lt_s', position.get, to));
      });
    };
    const hasItems = fold(
      'i32.and',
      box.map(([from, to]) => ins('i32.lt_s', from, to)),
    );
    fn.when(hasItems, () => this.#accumulating(gang, body, () => nest(2)));
  }

  /** Keeps the totals of a body's atomics in registers, and adds them to their arrays after its loops. */
  #accumulating(gang: Gang, body: Block, writeLoops: () => void): void {
    const isItems = this.layout.formations.has(body);
    const updates = this.layout.accumulated.filter((update) => isItems && someStmt(body, (stmt) => stmt === update));
    for (const update of updates) this.accumulators.set(update, openAccumulator(gang, update));
    writeLoops();
    for (const update of updates) {
      const { op, array, index } = update;
      const expressions = new Expressions(gang, new Masks(gang), this);
      const { memory } = expressions;
      // No item may have come to the update, and so to the check of its index.
      const reach = memory.reach(
        array.element,
        this.storage.locate(gang, array),
        expressions.value(index),
        false,
        undefined,
      );
      const operands = [this.accumulators.get(update)!];
      new AtomicWriter(memory).perform({
        op,
        reach,
        operands,
        needsResult: false,
        exclusive: this.storage.isExclusive(gang, array),
      });
    }
  }
}

function isShared(array: IrArray): boolean {
  return array.space === 'group';
}
