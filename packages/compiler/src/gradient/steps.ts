/** Makes kernels for the runtime of the code that a derivative consists of. */
import { PROMISED_PRIVATE_BYTES } from '../../../format/src/contracts/schedule.js';
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import type { Triple } from '../../../format/src/formula.js';
import { likelyTrips, measureOf, totalOf } from '../analysis/weight.js';
import { constant, op } from '../ir/build.js';
import { checkpoint } from '../ir/checkpoint.js';
import { evaluateWith } from '../ir/evaluate.js';
import type { Block, Dimension, Expr } from '../ir/nodes.js';
import { arraysOf, hasExpr, rewriteAccesses, rewriteExprs } from '../ir/walk.js';
import { privateBytes } from '../schedule/private-bytes.js';
import { simplifyBlock } from '../simplify/index.js';
import { firstSumsOf, type Coverage } from './coverage.js';
import { factOf, indexed, type Facts } from './indexes.js';
import type { Primal } from './primal.js';
import { programOf } from './programs.js';
import { withTripChecks } from './reverse/trips.js';
import type { Source, Sources } from './sources.js';

const MOST_OPERATIONS_PER_DOUBLE = 10;

export interface Step {
  readonly descriptor: ConvertedDescriptor;
  /** By input. */
  readonly sources: readonly Source[];
  /** The call's items, or an item for each element of a memory. A step with an undo log takes its items in runs, as one dimension. */
  readonly range: 'items' | Triple | { readonly memory: number };
  readonly passes: number;
  /** Adjoints and checkpoints have given an item more private memory than a GPU promises. */
  readonly mayNotFitGpu: boolean;
  /** The value of the source `slabStart`. */
  readonly slabStart?: number;
  /** By memory: the elements of its adjoint to each of which the step adds before it does anything else with them. */
  readonly covers?: ReadonlyMap<number, Coverage>;
  /** The step, for when some of those adjoints are to be taken for zeros, whatever they hold. */
  onZeros?(memories: readonly number[]): Step;
}

/** A GPU takes dozens of instructions for each operation on doubles, and an item's reverse has several times the call's own. */
function isBoundByDoubles(body: Block): boolean {
  const count = (isMeant: (measure: string) => boolean): number =>
    totalOf(
      body,
      (expr) => Number(isMeant(measureOf(expr) ?? '')),
      (loop) => (loop.label.restores ? 1 : likelyTrips(loop)),
    );
  return MOST_OPERATIONS_PER_DOUBLE * count((measure) => measure.startsWith('double')) > count(Boolean);
}

export class StepWriter {
  /** `partial` are the memories of which only a part is kept. */
  constructor(
    private readonly primal: Primal,
    private readonly sources: Sources,
    private readonly facts: Facts,
    private readonly partial: readonly number[],
  ) {}

  step(role: string, body: Block, range: Step['range'] = 'items', { passes = 1, isChecked = false } = {}): Step {
    const { kernel, kinds } = this.primal;
    const { list } = this.sources;
    const options = isChecked ? kernel.options : { ...kernel.options, unchecked: true };
    const kindOf = (input: number) => (list[input].is === 'scalar' ? kinds[input] : 'i32');
    const code = simplifyBlock(checkpoint(withTripChecks(body)));
    const name = role ? `${kernel.name} ${role}` : kernel.name;
    const isDerivative = role === 'gradient';
    const mayBeInterpreted =
      (isDerivative || !role) && hasExpr(code, ({ kind, type }) => kind === 'op' && type === 'f64');
    const keepsLoops = isDerivative && isBoundByDoubles(code);
    const derived = { name, options, body: code, isDerivative, keepsLoops, mayBeInterpreted };
    const { descriptor, inputs } = programOf(
      derived,
      kindOf,
      list.findIndex(({ is }) => is === 'pass'),
    );
    const mayNotFitGpu = isDerivative && this.#privateBytes(code) > PROMISED_PRIVATE_BYTES;
    return { descriptor, sources: inputs.map((input) => list[input]), range, passes, mayNotFitGpu };
  }

  #privateBytes(body: Block): number {
    return privateBytes(body, (array) => evaluateWith(array.length!, (leaf) => factOf(leaf, this.facts)) ?? 0);
  }

  /** For a step that reads values which were kept. */
  backward(role: string, body: Block, range?: Step['range'], passes?: number): Step {
    const shifted = rewriteAccesses(body, ({ array, index }) => {
      const memory = this.sources.memoryOf(array)!;
      if (!this.partial.includes(memory)) return {};
      return { index: op('sub', index, this.sources.param(`${array.name}Start`, { is: 'start', memory })) };
    });
    return this.step(role, shifted, range, { passes });
  }

  /** For one that also adds to adjoints. `sizes` are those of the range's dimensions that have several items. */
  summing(role: string, given: Block, range: Step['range'], sizes: ReadonlyMap<Dimension, Expr>): Step {
    const { body, indexes } = indexed(given, sizes, this.facts);
    const adjoints = arraysOf(body).flatMap((array) => {
      const source = this.sources.of(array);
      return source?.is === 'adjoint' ? { array, memory: source.memory } : [];
    });
    const covers = new Map(
      adjoints.flatMap(({ array, memory }) => {
        const isAlone = adjoints.filter((other) => other.memory === memory).length === 1;
        const sums = isAlone && firstSumsOf(body, array, indexes);
        return sums ? [[memory, sums]] : [];
      }),
    );
    const variants = new Map<string, Step>();
    const onZeros = (memories: readonly number[]): Step => {
      if (!variants.has(`${memories}`)) {
        const loads = new Set(memories.flatMap((memory) => covers.get(memory)!.loads));
        const fresh = rewriteExprs(body, (expr) => (loads.has(expr) ? constant(expr.type, 0) : expr));
        variants.set(`${memories}`, this.backward(role, fresh, range));
      }
      return variants.get(`${memories}`)!;
    };
    return { ...onZeros([]), covers, onZeros };
  }
}
