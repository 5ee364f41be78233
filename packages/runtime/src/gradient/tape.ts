/** Runs the recorded calls, and then those of them that lead from the inputs to the loss backwards. */
import { isEmpty, type Request } from '../call/call.js';
import { forEachSetting } from '../call/pack/aliases.js';
import { asClause } from '../call/report.js';
import { PlainExecution } from '../engines/js/uncompiled.js';
import { elementOf } from '../memory/arrays.js';
import type { NumberArray } from '../types.js';
import { Adjoints } from './adjoints.js';
import { TapedCall, type Sweep } from './call.js';
import { checkNotCompiledIn, VariedProperties } from './constants.js';
import type { Machine } from './machine.js';
import { Operands } from './operands.js';
import type { Order } from './order.js';
import { isTyped, movedBy, Pieces, usesOf, type Use } from './pieces.js';
import type { Node } from './recording.js';
import { refusal, siteOfInput } from './refusals.js';
import { Versions } from './versions.js';

const SPARE_BYTES = 2 ** 29;

interface Surveyed {
  readonly node: Node;
  readonly uses: readonly Use[];
  /** The inputs that it writes, and that may then matter to the loss. */
  readonly useful: ReadonlySet<number>;
}

function usesOfNode({ request, entries: [{ task }], spaceOf, site }: Node): Use[] {
  if (request) return isEmpty(request) ? [] : usesOf(request, spaceOf);
  if (task instanceof PlainExecution)
    throw refusal(task.descriptor.name, `it is not compiled: ${asClause(task.descriptor.refusal)}`, site());
  const arrays = (task.writes?.() ?? []).filter(elementOf) as NumberArray[];
  return arrays.map((array) => ({
    piece: { array, resident: undefined, space: spaceOf(array) },
    input: 0,
    isRead: false,
    isWritten: true,
  }));
}

/** Both sweeps must draw the same random numbers. */
function seeded(request: Request): Request {
  const { descriptor, options } = request;
  if (!descriptor.summary.usesRandom || options.seed !== undefined) return request;
  return { ...request, options: { ...options, seed: Math.floor(Math.random() * 2 ** 32) } };
}

export class Tape {
  readonly adjoints: Adjoints;
  /** All that the backward sweep may read. */
  readonly useful = new Pieces();
  readonly #read = new Pieces();
  readonly #sweep: Sweep;
  readonly #nodes: Surveyed[] = [];
  readonly #calls: TapedCall[] = [];
  readonly #properties = new VariedProperties();
  /** Some call moves the host's objects, so only a call's turn shows what its lists hold. */
  readonly #hasMoves: boolean;

  constructor(machine: Machine, { nodes, loss, inputs, weights }: Order) {
    const [varied, written] = [new Pieces(), new Pieces()];
    this.adjoints = new Adjoints(machine);
    this.#sweep = {
      machine,
      adjoints: this.adjoints,
      versions: new Versions(machine),
      varied,
      written,
      spareBytes: SPARE_BYTES,
    };
    const requests = nodes.flatMap(({ request }) => request ?? []);
    this.#hasMoves = requests.some(({ descriptor }) => movedBy(descriptor) >= 0);
    const hasLists = requests.some(({ capture }) => capture.nested.length > 0);
    const isUseful = ({ piece, isWritten }: Use): boolean => isWritten && (this.#hasMoves || this.useful.has(piece));
    this.useful.add(loss);
    for (const node of nodes.toReversed()) {
      const uses = usesOfNode(node);
      const useful = new Set(uses.filter(isUseful).map(({ input }) => input));
      for (const { piece, isRead, isWritten } of uses) {
        if (isWritten) written.add(piece);
        if (isRead) this.#read.add(piece);
        if (isRead && useful.size > 0) this.useful.add(piece);
      }
      if (hasLists && node.request && useful.size > 0)
        forEachSetting(node.request, (_name, _holder, key) => this.useful.add({ records: [], key }));
      this.#nodes.push({ node, uses, useful });
    }
    this.#nodes.reverse();
    if (weights) this.useful.add(weights);
    for (const input of inputs) varied.add(input);
    if (hasLists) machine.sequence.dropPlan();
  }

  /** It rests on what the arrays hold and on the kernel objects, so a plan does not spare it. */
  checkInputs({ nodes, inputs }: Order): void {
    for (const input of inputs) {
      const numbers = isTyped(input) ? (input.array as Float32Array | Float64Array) : input;
      const isRead = this.#read.has(input);
      for (const { request } of nodes) if (request) checkNotCompiledIn(numbers, isRead, request);
    }
  }

  async forward(): Promise<void> {
    const { machine, versions, varied } = this.#sweep;
    for (const { node, uses: surveyed, useful } of this.#nodes) {
      const uses = this.#hasMoves && node.request?.capture.nested.length ? await this.#usesAtTurn(node) : surveyed;
      if (node.request && useful.size > 0) this.#properties.checkSettings(node.request);
      // The call that stands for an operation's steps does not name their scratch.
      const scratch = node.extras ? node.entries.flatMap(({ task }) => task.writes!() as NumberArray[]) : [];
      for (const array of scratch) if (node.spaceOf(array) !== array.buffer) versions.beforeWrite(array);
      if (useful.size > 0 && uses.some(({ piece }) => varied.has(piece))) {
        await this.#tape(node, uses, useful);
        for (const { piece, isWritten } of uses) if (isWritten && varied.has(piece)) this.#properties.add(piece);
      } else {
        for (const { piece, isWritten } of uses) if (isWritten && isTyped(piece)) versions.beforeWrite(piece.array);
        for (const entry of node.entries) machine.sequence.addEntry(entry);
      }
    }
  }

  async #usesAtTurn(node: Node): Promise<Use[]> {
    await this.#sweep.machine.sequence.flush();
    const uses = usesOfNode(node);
    for (const { piece } of uses) this.useful.add(piece);
    return uses;
  }

  async #tape(node: Node, uses: readonly Use[], useful: ReadonlySet<number>): Promise<void> {
    const { machine, varied } = this.#sweep;
    if (!node.request)
      throw refusal(
        'The host',
        'it replaces an array that depends on the inputs. Call put() and release() outside the callback',
        node.site(),
      );
    const request = seeded(node.request);
    if (request !== node.request) machine.sequence.dropPlan();
    const { descriptor } = request;
    const punned = uses.find(({ piece }) => varied.hasAsOtherType(piece));
    if (punned) {
      const why = 'it takes numbers that depend on the inputs as another type of array';
      throw refusal(descriptor.name, why, node.site() ?? siteOfInput(descriptor, punned.input));
    }
    if (request.capture.nested.length > 0) await machine.sequence.flush();
    const call = new TapedCall(
      this.#sweep,
      node,
      request,
      await Operands.of(request, uses, varied, node.spaceOf),
      useful,
    );
    await call.forward();
    this.#calls.push(call);
  }

  async backward(isCareful: boolean): Promise<void> {
    for (const call of this.#calls.toReversed()) await call.backward(isCareful);
  }
}
