/** What each value, and each statement's running at all, depends on. */
import type { Block, Expr, IrArray, Label, Load, Stmt, Variable } from '../../ir/nodes.js';
import { declaredBy, operandsOf } from '../../ir/walk.js';

export const isShared = ({ space }: IrArray): boolean => space === 'global' || space === 'group';

/**
 * - `id`: it may differ between items.
 * - `data`: it follows from an element that the item chose, or that the kernel writes.
 * - `table`: it follows from an element that all items read alike, such as `sizes[0]`.
 * - A load from memory that the kernel writes.
 */
export type Source = 'id' | 'data' | 'table' | Load;
export type SourceSet = ReadonlySet<Source>;

const NONE: SourceSet = new Set();
const ID: SourceSet = new Set(['id']);
const DATA: SourceSet = new Set(['data']);
const TABLE: SourceSet = new Set(['table']);
const ID_AND_DATA: SourceSet = new Set(['id', 'data']);

function union(a: SourceSet, b: SourceSet): SourceSet {
  if (a === b || b.size === 0) return a;
  if (a.size === 0) return b;
  for (const source of b) if (!a.has(source)) return new Set([...a, ...b]);
  return a;
}

export const loadsAmong = (sources: SourceSet): Load[] => [...sources].filter((each) => typeof each !== 'string');

/** The same for all items, whatever their order. */
export const isUniform = (sources: SourceSet): boolean => sources.size === Number(sources.has('table'));

/** A branch, a loop or a block that stands around a statement. */
interface Scope {
  readonly condition: SourceSet;
  readonly label?: Label;
  readonly isLoop?: boolean;
}

export class Sources {
  readonly #held = new Map<Variable | IrArray | Label, SourceSet>();
  readonly #depths = new Map<Variable | IrArray, number>();
  readonly #controls = new Map<Stmt, SourceSet>();
  #grew = true;

  /** The bounds of rows are `isShape`: like a length, they are no data. */
  constructor(
    body: Block,
    private readonly isWritten: (array: IrArray) => boolean,
    private readonly isShape: (array: IrArray) => boolean,
  ) {
    while (this.#grew) {
      this.#grew = false;
      this.#visit(body, []);
    }
  }

  of(expr: Expr): SourceSet {
    if (expr.kind === 'variable') return this.#heldBy(expr.variable);
    if (expr.kind === 'builtin') return ['globalId', 'localId', 'groupId'].includes(expr.name) ? ID : NONE;
    if (expr.kind === 'op' && expr.op === 'random') return ID_AND_DATA;
    const operands = operandsOf(expr).reduce((all, operand) => union(all, this.of(operand)), NONE);
    if (expr.kind !== 'load') return operands;
    const { array } = expr;
    if (array.space === 'constant' || this.isShape(array)) return operands;
    if (array.space === 'private') return union(operands, this.#heldBy(array));
    return union(operands, this.isWritten(array) ? new Set(['data', expr]) : isUniform(operands) ? TABLE : DATA);
  }

  /** What decides whether a store or an atomic runs, and how often. */
  controlOf(stmt: Stmt): SourceSet {
    return this.#controls.get(stmt) ?? NONE;
  }

  #heldBy(holder: Variable | IrArray | Label | undefined): SourceSet {
    return (holder && this.#held.get(holder)) ?? NONE;
  }

  #add(holder: Variable | IrArray | Label, sources: SourceSet): void {
    const before = this.#heldBy(holder);
    const after = union(before, sources);
    this.#grew ||= after.size > before.size;
    this.#held.set(holder, after);
  }

  /** A counter stays a counter, though data ends its loop. */
  #control(scopes: readonly Scope[]): SourceSet {
    return scopes.reduce((all, { condition, label, isLoop }) => {
      const own = union(condition, this.#heldBy(label));
      return union(all, isLoop ? new Set([...own].filter((each) => each !== 'data' && each !== 'table')) : own);
    }, NONE);
  }

  #change(holder: Variable | IrArray, sources: SourceSet, scopes: readonly Scope[]): void {
    this.#add(holder, union(sources, this.#control(scopes.slice(this.#depths.get(holder)))));
  }

  #visit(block: Block, scopes: readonly Scope[]): void {
    for (const stmt of block) {
      for (const declared of declaredBy(stmt)) {
        this.#depths.set(declared, scopes.length);
        this.#add(declared, stmt.kind === 'let' ? this.of(stmt.value) : ID_AND_DATA);
      }
      switch (stmt.kind) {
        case 'allocate':
          this.#depths.set(stmt.array, scopes.length);
          break;
        case 'assign':
          this.#change(stmt.variable, this.of(stmt.value), scopes);
          break;
        case 'store':
        case 'atomic':
          if (stmt.kind === 'store' && stmt.array.space === 'private')
            this.#change(stmt.array, union(this.of(stmt.index), this.of(stmt.value)), scopes);
          else this.#controls.set(stmt, this.#control(scopes));
          break;
        case 'break':
        case 'continue':
          this.#add(stmt.label, this.#control(scopes.slice(scopes.findIndex(({ label }) => label === stmt.label))));
          break;
        case 'if':
          this.#visit([...stmt.then, ...stmt.else], [...scopes, { condition: this.of(stmt.condition) }]);
          break;
        case 'block':
          this.#visit(stmt.body, [...scopes, { condition: NONE, label: stmt.label }]);
          break;
        case 'loop': {
          const scope = { condition: this.of(stmt.condition), label: stmt.label, isLoop: true };
          this.#visit([...stmt.body, ...stmt.update], [...scopes, scope]);
        }
      }
    }
  }
}
