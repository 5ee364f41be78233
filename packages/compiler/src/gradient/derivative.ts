/** From a call's kernel to the kernels that take the adjoints of what it wrote back to what it read. */
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import type { Triple } from '../../../format/src/formula.js';
import { builtin, op, unsigned } from '../ir/build.js';
import { checkpoint } from '../ir/checkpoint.js';
import { DIMENSIONS, replaceBuiltins } from '../ir/ids.js';
import type { Block, Expr, IrArray } from '../ir/nodes.js';
import { hasExpr, rewriteExprs, rewriteStmts, visitAccesses } from '../ir/walk.js';
import { simplifyBlock } from '../simplify/index.js';
import { activityOf, type Activity, type Flow } from './activity.js';
import { doubtfulArrays, trialOf } from './clashes.js';
import { CONTEST_PASSES, withWinners } from './extremes.js';
import type { Form } from './forms.js';
import { gather } from './gather/index.js';
import { Indexes, withAxes, type Facts } from './indexes.js';
import { asItems, itemNumber, withoutAtomics, type Items } from './items.js';
import { prune } from './liveness.js';
import { areOwned, comparable } from './ownership.js';
import { loadedBy, plainSum, rewriteAccesses, writtenBy } from './places.js';
import { straightened, withLateArrays, withoutReports } from './prepare.js';
import type { Primal } from './primal.js';
import { programOf } from './programs.js';
import { inRegisters } from './registers.js';
import { Reverser } from './reverse/index.js';
import { structured } from './reverse/jumps.js';
import { logSizeOf } from './reverse/log-size.js';
import { withSteadyLoops } from './reverse/steady.js';
import { expandLog, loggedArrays } from './reverse/undo.js';
import { recalling, withSaves } from './saved.js';
import { Sources, type Scratch, type Source } from './sources.js';

/** What is asked of a call. Numbers are memories. */
export interface Question {
  /** These depend on the inputs before the call, and the loss may depend on these after it. */
  readonly varied: readonly number[];
  readonly useful: readonly number[];
  /** In any one pass, the call reads one part of each of these and writes another. */
  readonly apart: readonly number[];
  /** Only a part of these is kept. */
  readonly partial: readonly number[];
  readonly swap?: readonly [number, number];
  readonly hasPasses: boolean;
  /** The items run one after another. Or else, they may meet in a way that only a check would find. */
  readonly inOrder: boolean;
  readonly mayConflict: boolean;
  /** A derived kernel may run in the call's place. */
  readonly maySave: boolean;
  /** Only a guess, and only for speed. */
  readonly isOnCpu: boolean;
  /** A zero adjoint times an infinity or a NaN is zero. It is slower, and needed only where a NaN has come out. */
  readonly isCareful: boolean;
}

export interface Step {
  readonly descriptor: ConvertedDescriptor;
  /** By input. */
  readonly sources: readonly Source[];
  /** The call's items, or an item for each element of a memory. A step with an undo log takes the call's in runs, as one dimension. */
  readonly range: 'items' | Triple | { readonly memory: number };
  readonly passes: number;
}

export interface Derivative {
  /** The memories that depend on the inputs after the call, and those that have adjoints. */
  readonly varied: readonly number[];
  readonly active: readonly number[];
  /** Those whose values before the call the steps read. */
  readonly needs: readonly number[];
  readonly steps: readonly Step[];
  /** It leaves in `ANSWER` the entries that an item's undo log needs. */
  readonly logSize?: Step;
  /** Before the call, these raise `ANSWER` if its items must run in order. `true` says that they must in any case. */
  readonly trial?: readonly Step[] | true;
  /** It runs in the call's place, and also fills the scratch that the steps read. */
  readonly forward?: Step;
  /** For passes that overwrite what the steps need: the call again, as far as it computes the memories in `state`. */
  readonly replay?: { readonly step: Step; readonly state: readonly number[] };
}

/** One integer, which the host reads. */
export const ANSWER: Scratch = { is: 'scratch', id: 'answer', element: 'i32', length: 1, isCleared: true };

/** The numbers that a derivative may rest on. */
type Numbers = (source: Source) => number | undefined;

class Derivation {
  readonly #sources: Sources;
  readonly #items: Items;
  readonly #answer: IrArray;
  readonly #facts: Facts;
  /** By memory that is `apart`: the array through which it is read. */
  readonly #readers = new Map<number, IrArray>();

  constructor(
    private readonly primal: Primal,
    private readonly question: Question,
    numberOf: Numbers,
  ) {
    this.#facts = (input) => numberOf(this.#sources.list[input]);
    const sources = (this.#sources = new Sources(primal.sources));
    this.#items = asItems(primal.kernel, primal.range, question.inOrder, sources);
    this.#answer = sources.array('answer', 'i32', ANSWER);
    for (const memory of question.apart) {
      const { name, element } = primal.arrays[memory];
      this.#readers.set(memory, sources.array(name, element, { is: 'values', memory }));
    }
  }

  #indexes(body: Block): Indexes {
    return new Indexes(body, this.#items.sizes, this.#facts);
  }

  #memoriesOf(arrays: Iterable<IrArray>): number[] {
    return [...new Set([...arrays].flatMap((array) => this.#sources.memoryOf(array) ?? []))];
  }

  #quiet(body: Block): Block {
    return withoutReports(body, !this.primal.kernel.options.unchecked);
  }

  #withReaders(body: Block): Block {
    return rewriteExprs(body, (expr) => {
      const reader = expr.kind === 'load' && this.#readers.get(this.#sources.memoryOf(expr.array)!);
      return reader ? { ...expr, array: reader } : expr;
    });
  }

  #step(role: string, body: Block, range: Step['range'] = 'items', { passes = 1, isChecked = false } = {}): Step {
    const { kernel, kinds } = this.primal;
    const { list } = this.#sources;
    const options = isChecked ? kernel.options : { ...kernel.options, unchecked: true };
    const kindOf = (input: number) => (list[input].is === 'scalar' ? kinds[input] : 'i32');
    const derived = {
      name: role ? `${kernel.name} ${role}` : kernel.name,
      options,
      body: simplifyBlock(checkpoint(body)),
    };
    const { descriptor, inputs } = programOf(derived, kindOf);
    return { descriptor, sources: inputs.map((input) => list[input]), range, passes };
  }

  /** For a step that reads values which were kept. */
  #backwardStep(role: string, body: Block, range?: Step['range'], passes?: number): Step {
    const shifted = rewriteAccesses(body, ({ array, index }) => {
      const memory = this.#sources.memoryOf(array)!;
      if (!this.question.partial.includes(memory)) return undefined;
      return { index: op('sub', index, this.#sources.param(`${array.name}Start`, { is: 'start', memory })) };
    });
    return this.#step(role, shifted, range, { passes });
  }

  #activity(body: Block): Activity {
    const { arrays } = this.primal;
    const { varied, useful, swap, hasPasses } = this.question;
    const written = writtenBy(body);
    const flows: Flow[] = swap ? [swap, swap.toReversed()].map(([from, to]) => [arrays[from], arrays[to]]) : [];
    if (hasPasses) for (const [memory, reader] of this.#readers) flows.push([arrays[memory], reader]);
    return activityOf(
      body,
      varied.flatMap((memory) => [arrays[memory], this.#readers.get(memory) ?? arrays[memory]]),
      useful.flatMap((memory) => (written.has(arrays[memory]) || swap?.includes(memory) ? arrays[memory] : [])),
      flows,
    );
  }

  derive(): Derivative {
    const { question } = this;
    const sources = this.#sources;
    const { sizes } = this.#items;
    const own = withAxes(this.#items.body);
    const saving = question.maySave ? withSaves(own, this.#indexes(own), sources) : { body: own, arrays: [] };
    const plain = straightened(this.#quiet(this.#withReaders(saving.body)));
    const activity = this.#activity(plain);
    const all = [...this.primal.arrays, ...this.#readers.values()];
    const [varied, active] = [activity.varied, activity.active].map((places) =>
      all.filter((array) => places.has(array)),
    );
    const memories = { varied: this.#memoriesOf(varied), active: this.#memoriesOf(active) };
    if (active.length === 0) return { ...memories, needs: [], steps: [] };

    const adjoints = new Map(
      active.map((array) => [
        array,
        sources.array(`d_${array.name}`, array.element, { is: 'adjoint', memory: sources.memoryOf(array)! }),
      ]),
    );
    const withoutSaves = (body: Block, kept: ReadonlySet<IrArray> = new Set()): Block =>
      rewriteStmts(body, (stmt) =>
        stmt.kind === 'store' && saving.arrays.includes(stmt.array) && !kept.has(stmt.array) ? [] : stmt,
      );
    const item = itemNumber(sizes);
    const extremes = withWinners(recalling(plain, saving.arrays), activity.active, item, sources);
    if (extremes && !extremes.contest) return { ...memories, needs: [], steps: [], trial: true };

    const flat = withAxes(structured(withoutAtomics(extremes?.body ?? recalling(plain, saving.arrays))));
    const indexes = this.#indexes(flat);
    const code = withSteadyLoops(withLateArrays(flat, indexes));
    // Winners have named the offers, and those names have adjoints too.
    const places = extremes ? this.#activity(code).active : activity.active;
    const reverser = new Reverser({ active: places, adjoints, indexes, isCareful: question.isCareful });
    const reversed = reverser.kernel(code);
    const logged = loggedArrays(reversed);
    const logSize = logged.length > 0 ? logSizeOf(code, logged, reverser.slotCounts, this.#answer) : undefined;
    const loaded = loadedBy([...reversed, ...(extremes?.contest ?? []), ...(logSize ?? [])]);

    const written = writtenBy(plain);
    const isShape = (array: IrArray): boolean => this.primal.shapes.includes(sources.memoryOf(array)!);
    const doubtful =
      sizes.size === 0
        ? []
        : question.mayConflict
          ? [...written]
          : doubtfulArrays(withoutSaves(plain), activity.varied, isShape);
    const doubts = doubtful.filter((array) => all.includes(array) && (adjoints.has(array) || loaded.has(array)));
    if (doubts.length > 0 && question.hasPasses) return { ...memories, needs: [], steps: [], trial: true };

    const main = logSize ? expandLog(reversed, reverser.undoing.top, LOG_ITEM, sources) : reversed;
    const targets = [...adjoints].flatMap(([array, adjoint]) => (written.has(array) ? [] : adjoint));
    const steps = this.#backwardSteps(main, [...adjoints.values()], targets);
    if (extremes) steps.unshift(this.#backwardStep('winners', extremes.contest!, 'items', CONTEST_PASSES));
    const usesIds = (body: Block): boolean =>
      hasExpr(body, (expr) => expr.kind === 'builtin' && expr.name === 'globalId');
    const replay = question.hasPasses ? this.#replay(this.#memoriesOf(loaded)) : undefined;
    return {
      ...memories,
      needs: this.#memoriesOf([...loaded, ...(replay?.loaded ?? [])]),
      steps,
      logSize: logSize && this.#backwardStep('log size', logSize, usesIds(logSize) ? 'items' : [1, 1, 1]),
      trial: doubts.length > 0 ? this.#trial(doubts, item) : undefined,
      forward: saving.arrays.some((array) => loaded.has(array))
        ? this.#step('', withoutSaves(saving.body, loaded), 'items', { isChecked: true })
        : undefined,
      replay,
    };
  }

  #backwardSteps(reversed: Block, adjoints: readonly IrArray[], targets: readonly IrArray[]): Step[] {
    const promoted = inRegisters(simplifyBlock(checkpoint(reversed)), (array) => adjoints.includes(array));
    const own = rewriteStmts(promoted, (stmt) =>
      stmt.kind === 'atomic' && stmt.array.space === 'private' ? plainSum(stmt) : stmt,
    );
    const body = withAxes(simplifyBlock(own));
    const indexes = this.#indexes(body);
    indexes.splitIds(body);
    const { early, late, main } = gather(body, targets, indexes, {
      facts: this.#facts,
      sources: this.#sources,
      isOnCpu: this.question.isOnCpu,
    });
    const isResult = (array: IrArray): boolean => adjoints.includes(array) || this.#sources.of(array)?.is === 'scratch';
    const left = this.#inRuns(withPlainSums(prune(main, [...writtenBy(main)].filter(isResult)).body, indexes));
    const gathers = (list: typeof early): Step[] =>
      list.map((each) => this.#backwardStep('gather', each.body, each.range));
    return [...gathers(early), ...(left.length > 0 ? [this.#backwardStep('gradient', left)] : []), ...gathers(late)];
  }

  /** Items that have an undo log run a few at a time, so that the log stays small. */
  #inRuns(body: Block): Block {
    if (!hasExpr(body, isLogItem)) return body;
    const own = builtin('globalId');
    let rest = op('add', this.#sources.param('firstItem', { is: 'firstItem' }), own);
    const last = Math.max(...this.#items.sizes.keys());
    const globalId = DIMENSIONS.map((d) => {
      const size = this.#items.sizes.get(d);
      if (!size || d === last) return rest;
      const id = unsigned('rem', rest, size);
      rest = unsigned('div', rest, size);
      return id;
    });
    return rewriteExprs(replaceBuiltins(body, { globalId }), (expr) => (isLogItem(expr) ? own : expr));
  }

  #trial(doubts: readonly IrArray[], item: Expr): Step[] {
    const checked = rewriteStmts(this.#withReaders(this.#items.body), (stmt) =>
      stmt.kind === 'log' || stmt.kind === 'debugger' || (stmt.kind === 'check' && stmt.fault.code === 'race')
        ? []
        : stmt,
    );
    const { stamping, scans } = trialOf(checked, doubts, item, this.#answer, this.#sources);
    return [
      this.#step('trial', stamping, 'items', { isChecked: true }),
      ...scans.map(({ memory, body }) => this.#step('clashes', body, { memory })),
    ];
  }

  #replay(needs: readonly number[]) {
    const { arrays } = this.primal;
    const { swap, apart } = this.question;
    const pass = this.#sources.param('pass', { is: 'pass' }) as Extract<Expr, { kind: 'param' }>;
    const body = rewriteExprs(this.#quiet(this.#items.body), (expr) =>
      expr.kind === 'param' && expr.input === pass.input ? op('add', expr, builtin('passId')) : expr,
    );
    const changing = [...this.#memoriesOf(writtenBy(body)), ...(swap ?? [])];
    const state = new Set(needs.filter((memory) => changing.includes(memory) && !apart.includes(memory)));
    if (state.size === 0) return undefined;
    for (;;) {
      if (swap?.some((memory) => state.has(memory))) for (const memory of swap) state.add(memory);
      const { body: kept } = prune(
        body,
        [...state].map((memory) => arrays[memory]),
      );
      const loaded = loadedBy(kept);
      const more = this.#memoriesOf(loaded).filter((memory) => changing.includes(memory) && !state.has(memory));
      if (more.length === 0) return { step: this.#step('again', kept), state: [...state], loaded };
      for (const memory of more) state.add(memory);
    }
  }
}

/** Stands for the item's place in its run, until the ids are written in terms of that. */
const LOG_ITEM = builtin('localId');
const isLogItem = (expr: Expr): boolean => expr.kind === 'builtin' && expr.name === 'localId';

/** A sum needs no atomic where each item has its own elements of the array. */
function withPlainSums(body: Block, indexes: Indexes): Block {
  const forms = new Map<IrArray, (Form | undefined)[]>();
  visitAccesses(body, ({ kind, array }) => kind === 'atomic' && forms.set(array, []));
  visitAccesses(body, ({ array, index }) => forms.get(array)?.push(indexes.exactForm(index)));
  const isOwned = (array: IrArray): boolean => {
    const alike = indexes.ids.size > 0 && comparable(forms.get(array)!, indexes);
    return indexes.ids.size === 0 || (!!alike && areOwned(alike, indexes.itemAxes));
  };
  const owned = [...forms.keys()].filter(isOwned);
  return rewriteStmts(body, (stmt) => (stmt.kind === 'atomic' && owned.includes(stmt.array) ? plainSum(stmt) : stmt));
}

export function derive(primal: Primal, question: Question, numberOf: Numbers): Derivative {
  return new Derivation(primal, question, numberOf).derive();
}
