/** Runs the recorded calls, and then those of them that lead from the inputs to the loss backwards. */
import { isEmpty, type Request } from '../call/call.js';
import { asClause } from '../call/report.js';
import { PlainExecution } from '../engines/js/uncompiled.js';
import { elementOf } from '../memory/arrays.js';
import type { NumberArray } from '../types.js';
import { Adjoints } from './adjoints.js';
import { TapedCall, type Sweep } from './call.js';
import type { Machine } from './machine.js';
import { Operands } from './operands.js';
import { isTyped, Pieces, usesOf, type Piece, type Use } from './pieces.js';
import type { Node } from './recording.js';
import { refusal, siteOfInput, tableLike } from './refusals.js';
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
  readonly #sweep: Sweep;
  readonly #nodes: Surveyed[] = [];
  readonly #calls: TapedCall[] = [];

  constructor(machine: Machine, nodes: readonly Node[], loss: Piece, inputs: readonly Piece[]) {
    const [varied, written, read] = [new Pieces(), new Pieces(), new Pieces()];
    this.adjoints = new Adjoints(machine);
    this.#sweep = {
      machine,
      adjoints: this.adjoints,
      versions: new Versions(machine),
      varied,
      written,
      spareBytes: SPARE_BYTES,
    };
    this.useful.add(loss);
    for (const node of nodes.toReversed()) {
      const uses = usesOfNode(node);
      const useful = new Set(
        uses.filter(({ piece, isWritten }) => isWritten && this.useful.has(piece)).map(({ input }) => input),
      );
      for (const { piece, isRead, isWritten } of uses) {
        if (isWritten) written.add(piece);
        if (isRead) read.add(piece);
        if (isRead && useful.size > 0) this.useful.add(piece);
      }
      this.#nodes.push({ node, uses, useful });
    }
    this.#nodes.reverse();
    for (const input of inputs) {
      varied.add(input);
      if (!read.has(input)) checkNotCompiledIn(input, nodes);
    }
  }

  async forward(): Promise<void> {
    const { machine, versions, varied } = this.#sweep;
    for (const { node, uses, useful } of this.#nodes) {
      // The call that stands for an operation's steps does not name their scratch.
      const scratch = node.extras ? node.entries.flatMap(({ task }) => task.writes!() as NumberArray[]) : [];
      for (const array of scratch) if (node.spaceOf(array) !== array.buffer) versions.beforeWrite(array);
      if (useful.size > 0 && uses.some(({ piece }) => varied.has(piece))) {
        await this.#tape(node, uses, useful);
      } else {
        for (const { piece, isWritten } of uses) if (isWritten && isTyped(piece)) versions.beforeWrite(piece.array);
        for (const { task, finish } of node.entries) machine.sequence.add(task, finish);
      }
    }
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

/** A build copies a constant table into the kernel, which then never looks at the array. */
function checkNotCompiledIn(input: Piece, nodes: readonly Node[]): void {
  const numbers = (isTyped(input) ? input.array : input) as ArrayLike<number>;
  for (const descriptor of new Set(nodes.flatMap(({ request }) => request?.descriptor ?? []))) {
    const name = tableLike(descriptor, numbers);
    if (name !== undefined)
      throw refusal(
        descriptor.name,
        `\`${name}\` was compiled in. Do not freeze an input, or declare it readonly or const`,
        siteOfInput(descriptor),
      );
  }
}
