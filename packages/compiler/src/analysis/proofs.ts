/** A kernel's obligations: what the host must show at dispatch for each check or guard to go. */
import { getOrAdd } from '../../../format/src/maps.js';
import { withDistinctNodes } from '../ir/clone.js';
import { COMPARISONS } from '../ir/comparisons.js';
import type { Block, Expr, IrKernel, Op, Stmt, Type, Variable } from '../ir/nodes.js';
import type { Operation } from '../ir/operations.js';
import { reads, writes, type AccessNode } from '../ir/walk.js';
import type { Evaluator } from './bounds/expressions.js';
import { Flow, type FlowObserver, type Trips } from './bounds/flow.js';
import { all, any, typical, type Formula } from './bounds/host.js';
import type { Knowledge } from './bounds/knowledge.js';
import type { Range, Unknown } from './bounds/linear.js';
import type { Abstract, SureStore } from './bounds/state.js';
import type { Truth } from './bounds/truths.js';
import { boundsOf, liesIn, typeRange, type Value } from './bounds/values.js';

export interface Obligation {
  /** Holds at a dispatch that meets it, perhaps because no item gets there. */
  readonly holds: Formula;
  /** Holds where it is met even if items do get there. A correct kernel can be expected to meet it. */
  readonly expected: Formula;
  /** Wide arithmetic is there because a correct kernel may need it, so this is expected only if it holds at large sizes. */
  readonly narrows?: boolean;
}

/**
 * What an obligation allows, by its subject: to drop a `check`, to mark an access `inBounds`, to replace
 * a predicate by `true`, or to give an `i64` operation or variable 32 bits.
 */
export type Subject = Stmt | Expr | Variable;

/** An access to an input's array. */
export interface Touch extends Range {
  readonly input: number;
  readonly reads: boolean;
  readonly writes: boolean;
  readonly dead: Formula;
}

/** An access that some item may reach, with what is known there. */
export interface Reached {
  readonly node: AccessNode;
  readonly index: Value;
  readonly knowledge: Knowledge;
}

export const PREDICATES: ReadonlySet<Operation> = new Set(['below', 'within', 'addFits', 'subFits', 'mulFits']);

export const NARROWABLE: ReadonlySet<Operation> = new Set<Operation>([
  ...(['add', 'sub', 'mul', 'div', 'rem', 'neg', 'abs', 'min', 'max', 'select', 'convert'] as const),
  ...COMPARISONS,
]);

/** Operations that may fit a `u32` where they do not fit an `i32`, as a hash's do. */
const UNSIGNED: ReadonlySet<Operation> = new Set<Operation>(['div', 'rem', 'convert', ...COMPARISONS]);

export class Proofs implements FlowObserver {
  /** The kernel's body, in which no node stands twice. */
  readonly body: Block;
  readonly obligations = new Map<Subject, Obligation>();
  /** The `i64` operations that may do with `u32`s where they cannot with `i32`s. */
  readonly unsigned = new Map<Subject, Obligation>();
  readonly touches: Touch[] = [];
  readonly accesses: Reached[] = [];
  /** The operation behind each integer. */
  readonly derivations = new Map<Unknown, { readonly op: Operation; readonly operands: readonly Abstract[] }>();
  readonly evaluator: Evaluator;
  readonly sureStores: readonly SureStore[];
  readonly ids: readonly Unknown[];
  readonly trips = new Map<Stmt, Trips>();

  constructor(kernel: IrKernel) {
    this.body = withDistinctNodes(kernel.body);
    const flow = new Flow();
    this.sureStores = [...(flow.run(this.body, this)?.stores.values() ?? [])];
    this.evaluator = flow.evaluator;
    this.ids = flow.evaluator.ids;
  }

  check(stmt: Stmt | Expr, { yes, loose }: Truth, knowledge: Knowledge): void {
    const proof = yes.proof(knowledge);
    this.obligations.set(stmt, { holds: any(knowledge.dead, proof), expected: loose ? 0 : proof });
  }

  access(node: AccessNode, index: Value, inside: Truth, knowledge: Knowledge): void {
    this.check(node, inside, knowledge);
    this.accesses.push({ node, index, knowledge });
    const { input, space } = node.array;
    if (input === undefined || space !== 'global') return;
    this.touches.push({
      input,
      reads: reads(node),
      writes: writes(node),
      dead: knowledge.dead,
      ...boundsOf(index, knowledge),
    });
  }

  operation(node: Op, operands: readonly Abstract[], result: Abstract | undefined, knowledge: Knowledge): void {
    if (PREDICATES.has(node.op)) return this.check(node, result as Truth, knowledge);
    if (result && 'self' in result && !this.derivations.has(result.self))
      this.derivations.set(result.self, { op: node.op, operands });
    if (!NARROWABLE.has(node.op) || !node.args.some(({ type }) => type === 'i64')) return;
    // The remainder of two 32-bit numbers has 32 bits, or may be anything.
    const values = [...operands, node.op === 'rem' ? undefined : result];
    const wide = values.filter((value): value is Value => !!value && 'type' in value && value.type === 'i64');
    const fitIn = (type: Type): Formula =>
      all(...wide.map((value) => liesIn(boundsOf(value, knowledge), typeRange(type))));
    this.#narrow(node, fitIn('i32'));
    if (UNSIGNED.has(node.op) && !typical(fitIn('i32'))) this.unsigned.set(node, { holds: fitIn('u32'), expected: 0 });
  }

  assignment(variable: Variable, value: Value, knowledge: Knowledge): void {
    if (variable.type === 'i64') this.#narrow(variable, liesIn(boundsOf(value, knowledge), typeRange('i32')));
  }

  loop(stmt: Stmt, trips: Trips): void {
    this.trips.set(stmt, trips);
  }

  #narrow(subject: Subject, fits: Formula): void {
    const holds = all(this.obligations.get(subject)?.holds ?? 1, fits);
    this.obligations.set(subject, { holds, expected: holds, narrows: true });
  }
}

const analysed = new WeakMap<IrKernel, Proofs>();

/** A build asks about one kernel for its cost, its `js` code and its shader. */
export function proofsOf(kernel: IrKernel): Proofs {
  return getOrAdd(analysed, kernel, () => new Proofs(kernel));
}
