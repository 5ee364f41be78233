/** From a call's kernel to the kernels that take the adjoints of what it wrote back to what it read. */
import { builtin, op } from '../ir/build.js';
import type { Block, Expr, IrArray } from '../ir/nodes.js';
import { hasExpr, rewriteExprs, rewriteStmts } from '../ir/walk.js';
import { activityOf, checkNoBits, type Activity, type Flow } from './activity.js';
import { Backward } from './backward.js';
import { doubtfulArrays, trialOf } from './clashes.js';
import { CONTEST_PASSES, withWinners } from './extremes.js';
import type { Setting } from './gather/kernel.js';
import { indexed, Indexes, withAxes, type Facts } from './indexes.js';
import { asItems, itemNumber, withoutAtomics, type Items } from './items.js';
import { prune } from './liveness.js';
import { clearingOf, isOutput } from './outputs.js';
import { loadedBy, writtenBy } from './places.js';
import { preaccumulated } from './preaccumulate.js';
import { straightened, withLateArrays, withCountedLoops, withoutReports } from './prepare.js';
import type { Primal } from './primal.js';
import { inStretches, withStateInVariables } from './recurrences.js';
import { withCompactingLoops } from './reverse/compaction.js';
import { Reverser } from './reverse/index.js';
import { structured } from './reverse/jumps.js';
import { knownLogSize, logSizeOf } from './reverse/log-size.js';
import { withSteadyLoops } from './reverse/steady.js';
import { expandLog, loggedArrays, privateLog, sharedLog } from './reverse/undo.js';
import { recalling, withSaves } from './saved.js';
import { withSelections } from './selections.js';
import { Sources, type Scratch, type Source } from './sources.js';
import { StepWriter, type Step } from './steps.js';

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

export interface Derivative {
  /** The memories that depend on the inputs after the call, and those that have adjoints. */
  readonly varied: readonly number[];
  readonly active: readonly number[];
  /** Those whose values before the call the steps read. */
  readonly needs: readonly number[];
  readonly steps: readonly Step[];
  /** After those, each of these clears the adjoint of what the call stored in a memory. */
  readonly clearings?: readonly { readonly memory: number; readonly step: Step }[];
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
  readonly #setting: Setting;
  readonly #writer: StepWriter;
  /** By memory that is `apart`: the array through which it is read. */
  readonly #readers = new Map<number, IrArray>();

  constructor(
    private readonly primal: Primal,
    private readonly question: Question,
    numberOf: Numbers,
  ) {
    const facts: Facts = (input) => numberOf(this.#sources.list[input]);
    const sources = (this.#sources = new Sources(primal.sources));
    this.#items = asItems(primal.kernel, primal.range, question.inOrder, sources);
    this.#setting = { facts, sources, isOnCpu: question.isOnCpu };
    this.#writer = new StepWriter(primal, sources, facts, question.partial);
    this.#answer = sources.array('answer', 'i32', ANSWER);
    for (const memory of question.apart) {
      const { name, element } = primal.arrays[memory];
      this.#readers.set(memory, sources.array(name, element, { is: 'values', memory }));
    }
  }

  #indexes(body: Block): Indexes {
    return new Indexes(body, this.#items.sizes, this.#setting.facts);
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

  /**
   * The call as it runs if it keeps some results for the derivative, and the code to differentiate. Both store those results
   * in `saved`. `spared` is what the latter would load if the former did not do some of its work.
   */
  #prepare(): { forward: Block; model: Block; saved: readonly IrArray[]; spared: readonly IrArray[] } {
    const { maySave, isCareful } = this.question;
    const given = this.#items.body;
    const own = withAxes(withCountedLoops(given, this.#indexes(given)));
    const { body: selecting, standIns } = withSelections(own, this.#indexes(own));
    const modelOf = (block: Block): Block => rewriteStmts(block, (stmt) => standIns.get(stmt) ?? stmt);
    const { body, arrays: saved } = maySave
      ? withSaves(selecting, this.#indexes(selecting), this.#sources)
      : { body: selecting, arrays: [] };
    const mayAccumulate = maySave && !isCareful && this.#items.sizes.size > 0;
    const versions =
      mayAccumulate && preaccumulated(body, this.#activity(body).active, this.#indexes(body), this.#setting);
    return versions
      ? { forward: versions.forward, model: modelOf(versions.model), saved, spared: [...loadedBy(body), ...saved] }
      : { forward: body, model: modelOf(body), saved, spared: [] };
  }

  derive(): Derivative {
    const { question } = this;
    const [sources, writer] = [this.#sources, this.#writer];
    const { sizes } = this.#items;
    const { forward, model, saved, spared } = this.#prepare();
    const straight = straightened(this.#quiet(this.#withReaders(model)));
    const scalar = withStateInVariables(straight, (body) => this.#indexes(body), question.isOnCpu);
    const plain = question.isOnCpu ? scalar : inStretches(scalar, this.#activity(scalar).active, this.#indexes(scalar));
    const activity = this.#activity(plain);
    checkNoBits(plain, activity.varied);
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
        stmt.kind === 'store' && saved.includes(stmt.array) && !kept.has(stmt.array) ? [] : stmt,
      );
    const item = itemNumber(sizes);
    const recalled = recalling(plain, saved);
    const extremes = withWinners(recalled, activity.active, item, sources);
    if (extremes && !extremes.contest) return { ...memories, needs: [], steps: [], trial: true };

    const reversible = structured(withoutAtomics(extremes?.body ?? recalled));
    const { body: flat, indexes } = indexed(reversible, sizes, this.#setting.facts);
    const steady = withSteadyLoops(withLateArrays(flat, indexes));
    const code = withCompactingLoops(steady, indexes, this.#setting.facts, question.isOnCpu);
    // Winners have named the offers, and those names have adjoints too.
    const places = extremes ? this.#activity(code).active : activity.active;
    const outputs = extremes ? [] : active.filter((array) => isOutput(code, array, indexes));
    const { isOnCpu, isCareful } = question;
    const reverser = new Reverser({ active: places, adjoints, outputs, indexes, isOnCpu, isCareful });
    const reversed = reverser.kernel(code);
    const logged = loggedArrays(reversed);
    const counting = logged.length > 0 ? logSizeOf(code, logged, reverser.slotCounts, this.#answer) : undefined;
    const entries = counting && isOnCpu ? knownLogSize(counting, this.#setting.facts) : undefined;
    const ownLog = entries === undefined ? undefined : privateLog(logged, entries);
    const logSize = ownLog ? undefined : counting;
    const clearings = outputs.flatMap((array) => {
      const memory = sources.memoryOf(array)!;
      const isReadAgain = question.hasPasses || question.swap || question.varied.includes(memory);
      return isReadAgain ? { memory, body: clearingOf(code, array, adjoints.get(array)!) } : [];
    });
    const others = [extremes?.contest, logSize, ...clearings.map(({ body }) => body)];
    // A careful sweep may follow, and that spares nothing.
    const loaded = new Set([...loadedBy([...reversed, ...others.flatMap((body) => body ?? [])]), ...spared]);
    const replay = question.hasPasses ? this.#replay(this.#memoriesOf(loaded)) : undefined;
    const needed = new Set([...loaded, ...(replay?.loaded ?? [])]);

    const written = writtenBy(plain);
    const isShape = (array: IrArray): boolean => this.primal.shapes.includes(sources.memoryOf(array)!);
    const doubtful =
      sizes.size === 0
        ? []
        : question.mayConflict
          ? [...written]
          : doubtfulArrays(withoutSaves(plain), activity.varied, isShape);
    const doubts = doubtful.filter((array) => all.includes(array) && (adjoints.has(array) || needed.has(array)));
    if (doubts.length > 0 && question.hasPasses) return { ...memories, needs: [], steps: [], trial: true };

    const main = counting ? expandLog(reversed, reverser.undoing.top, ownLog ?? sharedLog(logged, sources)) : reversed;
    const targets = [...adjoints].flatMap(([array, adjoint]) => (written.has(array) ? [] : adjoint));
    const steps = new Backward(writer, this.#setting, [...adjoints.values()], targets).stepsOf(main, sizes);
    if (extremes) steps.unshift(writer.backward('winners', extremes.contest!, 'items', CONTEST_PASSES));
    const usesIds = (body: Block): boolean =>
      hasExpr(body, (expr) => expr.kind === 'builtin' && expr.name === 'globalId');
    return {
      ...memories,
      needs: this.#memoriesOf(needed),
      steps,
      clearings: clearings.map(({ memory, body }) => ({ memory, step: writer.backward('clearing', body) })),
      logSize: logSize && writer.backward('log size', logSize, usesIds(logSize) ? 'items' : [1, 1, 1]),
      trial: doubts.length > 0 ? this.#trial(doubts, item) : undefined,
      forward:
        spared.length > 0 || saved.some((array) => loaded.has(array))
          ? writer.step('', withoutSaves(forward, loaded), 'items', { isChecked: true })
          : undefined,
      replay,
    };
  }

  #trial(doubts: readonly IrArray[], item: Expr): Step[] {
    const checked = rewriteStmts(this.#withReaders(this.#items.body), (stmt) =>
      stmt.kind === 'log' || stmt.kind === 'debugger' || (stmt.kind === 'check' && stmt.fault.code === 'race')
        ? []
        : stmt,
    );
    const { stamping, scans } = trialOf(checked, doubts, item, this.#answer, this.#sources);
    return [
      this.#writer.step('trial', stamping, 'items', { isChecked: true }),
      ...scans.map(({ memory, body }) => this.#writer.step('clashes', body, { memory })),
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
      const loaded = loadedBy(withoutAtomics(kept));
      const more = this.#memoriesOf(loaded).filter((memory) => changing.includes(memory) && !state.has(memory));
      if (more.length === 0) return { step: this.#writer.step('again', kept), state: [...state], loaded };
      for (const memory of more) state.add(memory);
    }
  }
}

export function derive(primal: Primal, question: Question, numberOf: Numbers): Derivative {
  return new Derivation(primal, question, numberOf).derive();
}
