/** One call on the way from the inputs to the loss: it runs once, keeping what its derivative needs, and is later reversed. */
import { mapTriple } from '../../../format/src/contracts/schedule.js';
import { derivativeOf, Undifferentiable } from '../../../compiler/src/gradient/entry.js';
import type { Derivative, Derived, Primal, Question } from '../../../compiler/src/gradient/entry.js';
import { callOf, type Request } from '../call/call.js';
import { pack } from '../call/pack/index.js';
import { reportOf } from '../call/report.js';
import { roughOf } from '../choice/small.js';
import { runOn } from '../engines/index.js';
import { jsEngine } from '../engines/js/index.js';
import { KernelError } from '../errors.js';
import type { Report } from '../types.js';
import type { Adjoints, Link } from './adjoints.js';
import { partOf, type Held } from './held.js';
import { executionOf, mayBeOnGpu, type Machine } from './machine.js';
import type { Operands } from './operands.js';
import { Passes } from './passes.js';
import { movedBy, type Pieces, type Typed } from './pieces.js';
import type { Entry, Node } from './recording.js';
import { refusal, siteOfInput } from './refusals.js';
import type { Spans } from './spans.js';
import { Steps } from './steps.js';
import { surveyOf } from './survey.js';
import type { Version, Versions } from './versions.js';

/** A call that would take this long on `js` repays a derivative of its own. */
const LARGE_MS = 2;
const IN_ORDER = 'Its gradient depends on the order of its items, so they run in order.';

/** What the calls of one gradient share. */
export interface Sweep {
  readonly machine: Machine;
  readonly versions: Versions;
  readonly adjoints: Adjoints;
  /** What depends on the inputs so far, and all that any call writes. */
  readonly varied: Pieces;
  readonly written: Pieces;
  /** How many more bytes calls may keep to spare their derivatives some work. */
  spareBytes: number;
}

async function runInOrder(request: Request): Promise<Report> {
  const packed = request.capture.nested.length > 0 ? await pack(request) : undefined;
  const call = callOf(request, packed?.inputs);
  await runOn(jsEngine, { ...call, sharing: { inOrder: true, totals: [] } });
  packed?.unpack(call.profile);
  return reportOf('js', IN_ORDER, call);
}

export class TapedCall {
  readonly #primal: Primal;
  readonly #spans: readonly Spans[];
  readonly #versions = new Map<number, Version>();
  #question: Omit<Question, 'isCareful'>;
  #derived!: Derived;
  #steps!: Steps;
  #passes: Passes | undefined;
  #links: Link[] = [];

  /** `useful` are the inputs whose contents after the call may matter to the loss. */
  constructor(
    private readonly sweep: Sweep,
    private readonly node: Node,
    private readonly request: Request,
    private readonly operands: Operands,
    useful: ReadonlySet<number>,
  ) {
    const { call, memories } = operands;
    const { descriptor, launch } = call;
    if (operands.punned !== undefined)
      this.#refuse('it writes an array that overlaps one of another type', operands.punned);
    const { primal, spans, inOrder, mayConflict } = surveyOf(
      operands,
      request.capture.nested.length > 0,
      node.isOperation,
    );
    [this.#primal, this.#spans] = [primal, spans];
    const those = (test: (memory: number) => boolean): number[] => [...memories.keys()].filter(test);
    const isVaried = (memory: number): boolean =>
      [memories[memory].whole, ...memories[memory].links.map(({ piece }) => piece)].some((piece) =>
        sweep.varied.has(piece),
      );
    const isSmallPart = (memory: number): boolean => {
      const [{ whole }, { needed }] = [memories[memory], spans[memory]];
      return needed[1] > needed[0] && 2 * (needed[1] - needed[0]) <= whole.array.length && sweep.written.has(whole);
    };
    const isAlone = launch.passes === 1 && !call.swap && !node.extras && request.capture.nested.length === 0;
    const { logs, throws, needsGroups } = descriptor.summary;
    const isPlain = !logs && !throws && !needsGroups && !call.onProgress && request.options.backend !== 'debug';
    this.#question = {
      varied: those(isVaried),
      useful: those((memory) => memories[memory].inputs.some((input) => useful.has(input))),
      apart: those((memory) => spans[memory].isApart),
      partial: launch.passes === 1 ? those(isSmallPart) : [],
      swap: this.#swapped(),
      hasPasses: launch.passes > 1,
      inOrder,
      mayConflict,
      isOnCpu: !mayBeOnGpu(request.options),
      maySave: isAlone && isPlain && !inOrder && !mayConflict && sweep.spareBytes > 0,
    };
    this.#derive();
  }

  #refuse(why: string, input?: number): never {
    const { descriptor } = this.request;
    throw refusal(descriptor.name, why, this.node.site() ?? siteOfInput(descriptor, input));
  }

  #swapped(): [number, number] | undefined {
    const { call, memories } = this.operands;
    const pair = call.swap?.map((array) => {
      const memory = this.operands.memoryOf(call.values.indexOf(array));
      const other = memories[memory].inputs.find((input) => call.values[input] !== array);
      return other === undefined ? memory : this.#refuse('it has a second view of an array that it swaps', other);
    });
    return pair as [number, number] | undefined;
  }

  #derive(): void {
    const { operands, request } = this;
    const { launch, descriptor } = operands.call;
    const { inOrder } = this.#question;
    try {
      this.#derived = derivativeOf(
        this.#primal,
        this.#question,
        operands.numberOf,
        roughOf(operands.call).time >= LARGE_MS,
      );
    } catch (error) {
      throw error instanceof Undifferentiable
        ? refusal(descriptor.name, error.message, this.node.site() ?? error.site ?? siteOfInput(descriptor))
        : error;
    }
    const items = mapTriple((d) =>
      inOrder ? 1 : launch.size[d] / (descriptor.summary.needsGroups ? launch.localSize[d] : 1),
    );
    const { backend, seed, signal } = request.options;
    // One thread of a GPU is far slower than one of the CPU.
    this.#steps = new Steps(this.sweep.machine, operands, items, {
      backend: inOrder && backend === 'gpu' ? 'auto' : backend,
      seed,
      signal,
    });
  }

  readonly #current = (memory: number): Held => this.operands.memories[memory].whole;

  /** A fault in the trial may come from a meeting too. If it is the call's own, the call reports it. */
  async #mustRunInOrder({ trial }: Derivative): Promise<boolean> {
    if (trial === true || this.#primal.showsOrderInGroup) return true;
    if (!trial) return false;
    await this.sweep.machine.sequence.flush();
    try {
      return (await this.#steps.answerOf(trial, { pass: 0, valuesOf: this.#current })) > 0;
    } catch (error) {
      if (error instanceof KernelError && error.line !== undefined) return true;
      throw error;
    }
  }

  /** Adds the tasks by which the call takes effect. */
  async forward(): Promise<void> {
    const isForced = await this.#mustRunInOrder(this.#derived.derivative);
    if (isForced) {
      this.#question = { ...this.#question, inOrder: true, maySave: false };
      this.#derive();
    }
    const { derivative } = this.#derived;
    this.#noteActivity(derivative);
    this.#keepValues(derivative);

    const { node, request } = this;
    const { sequence } = this.sweep.machine;
    const [entry] = node.entries;
    this.#passes?.record();
    if (node.extras) {
      for (const member of node.entries) sequence.addEntry(member);
      for (const extra of node.extras) sequence.add(executionOf(extra));
    } else if (isForced) {
      sequence.addEntry(entry, { run: () => runInOrder(request) });
    } else if (derivative.forward) {
      const frame = { pass: 0, valuesOf: this.#current, isInPlace: true } as const;
      sequence.addEntry(entry, this.#steps.forward(derivative.forward, frame));
      for (const source of derivative.forward.sources)
        if (source.is === 'scratch') this.sweep.spareBytes -= 8 * (source.length as number);
    } else {
      this.#addInParts(entry);
    }
  }

  /** Where no pass can tell which it is, the call stops at each checkpoint. */
  #addInParts(entry: Entry): void {
    const { request } = this;
    const { launch, options, capture, descriptor } = request;
    const canStop =
      !this.#primal.usesPass && !options.onProgress && !descriptor.summary.logs && capture.nested.length === 0;
    const span = (canStop && this.#passes?.span) || launch.passes;
    const partOfCall = (passes: number): Request =>
      passes === launch.passes
        ? request
        : { ...request, launch: { ...launch, passes }, options: { ...options, passes } };
    const { sequence } = this.sweep.machine;
    const usual = partOfCall(span);
    let left = launch.passes;
    for (; left > span; left -= span) {
      sequence.addEntry(entry, executionOf(usual), true);
      this.#passes!.record();
    }
    sequence.addEntry(entry, executionOf(partOfCall(left)));
  }

  #noteActivity({ varied, active }: Derivative): void {
    const { sweep, operands } = this;
    const { memories, call } = operands;
    for (const { whole, links, isWritten } of varied.map((memory) => memories[memory])) {
      if (isWritten) for (const piece of [whole, ...links.map((link) => link.piece)]) sweep.varied.add(piece);
    }
    this.#links = active.flatMap((memory) => memories[memory].links.filter(({ piece }) => sweep.varied.has(piece)));
    const moved = movedBy(call.descriptor);
    if (moved >= 0 && varied.some((memory) => memories[memory].links.length > 0))
      this.#refuse('it replaces objects, and their numbers depend on the inputs', moved);
    const wanted = [...active.map((memory) => memories[memory].whole), ...this.#links.map(({ piece }) => piece)];
    for (const piece of wanted) sweep.adjoints.want(piece, this.#steps.setting);
  }

  #keepValues({ needs, replay }: Derivative): void {
    const { machine, versions } = this.sweep;
    const { memories, call } = this.operands;
    const { apart, partial, swap } = this.#question;
    const keep = (memory: number): void => {
      const needed = partOf(memories[memory].whole, ...this.#spans[memory].needed);
      this.#versions.set(
        memory,
        versions.keep(partial.includes(memory) ? needed : memories[memory].whole, needed.array, this.#steps.setting),
      );
    };
    const kept = needs.filter((memory) => !replay?.state.includes(memory));
    for (const memory of kept) if (!apart.includes(memory)) keep(memory);
    memories.forEach(({ whole, links }, memory) => {
      const { written } = this.#spans[memory];
      if (written && links.length === 0) versions.beforeWrite(partOf(whole, ...written).array);
      for (const { piece } of written ? links : []) if ('array' in piece) versions.beforeWrite(piece.array);
    });
    // One pass may read what an earlier one has written.
    for (const memory of kept) if (apart.includes(memory)) keep(memory);
    if (!replay) return;
    const isDead = (memory: number): boolean => this.#spans[memory].isDead;
    this.#passes = new Passes(machine, this.#steps, {
      passes: call.launch.passes,
      replay,
      memories,
      isDead,
      swap,
      // A step may name a dead memory in code that this call never reaches.
      valuesOf: (memory) => (isDead(memory) ? this.#current : this.#kept)(memory),
    });
  }

  readonly #kept = (memory: number): Held => this.#versions.get(memory)!.held;

  async backward(isCareful: boolean): Promise<void> {
    const { machine, adjoints } = this.sweep;
    const { memories, call } = this.operands;
    const { swap } = this.#question;
    const { passes } = call.launch;
    const derivative = isCareful ? this.#derived.careful() : this.#derived.derivative;
    const startOf = (memory: number): number => this.#spans[memory].needed[0];
    const visit = (pass: number, valuesOf: (memory: number) => Held): Promise<void> => {
      const roleOf = (memory: number): number =>
        swap?.includes(memory) && pass % 2 === 1 ? swap[0] + swap[1] - memory : memory;
      const pieceOf = (memory: number): Typed => memories[roleOf(memory)].whole;
      const adjointOf = (memory: number): Held => adjoints.of(pieceOf(memory));
      const takeZeros = (memory: number, elements: number): boolean => adjoints.takeZeros(pieceOf(memory), elements);
      return this.#steps.reverse(derivative, { pass, valuesOf, startOf, adjointOf, takeZeros }, (memory) => {
        const { isDead } = this.#spans[memory];
        if (isDead) adjoints.clearPiece(pieceOf(memory));
        return isDead;
      });
    };
    adjoints.exchange(this.#links, 'in');
    // After an odd number of passes, the result was copied to the first array.
    if (swap && passes % 2 === 1 && derivative.active.includes(swap[0]))
      machine.chore(
        'move',
        this.#steps.setting,
        adjoints.of(memories[swap[1]].whole),
        adjoints.of(memories[swap[0]].whole),
      );
    const hasSteps = derivative.steps.length > 0 || !!derivative.clearings?.length;
    if (this.#passes) await this.#passes.reverse(visit);
    else for (let pass = passes - 1; pass >= 0 && hasSteps; pass--) await visit(pass, this.#kept);
    adjoints.exchange(this.#links, 'out');
  }
}
