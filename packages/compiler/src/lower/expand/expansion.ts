/**
 * The state of one attempt at expanding a tree.
 *
 * A loop can read a variable before the assignment that shows what it may hold. So expansion runs to a
 * fixed point: an attempt that adds to `Facts` is thrown away, until one adds nothing.
 */
import type { Expectation, Expected } from '../../../../format/src/descriptor.js';
import { getOrAdd } from '../../../../format/src/maps.js';
import type { Input, Position, TreeModule, TreeOptions } from '../../../../format/src/tree/nodes.js';
import type { Dimension, IrFunction, Label, Site } from '../../ir/nodes.js';
import type { Cell, FlatArray, FlatOp, Step } from '../flat.js';
import { LIMITS } from '../limits.js';
import type { Problem, ProblemReason } from '../problems.js';
import { Aliasing } from './objects/aliasing.js';
import { MadeOnce } from './functions/made-once.js';
import type { RowType } from './arrays/private-tables.js';
import type { Recursion } from './functions/recursion.js';
import type { HeldReference } from './objects/references.js';
import type { Key, Scope, Slot, Value } from './values.js';

export class Facts {
  /** For each reassigned slot, a value with the shape of all that it holds. */
  readonly shapes = new Map<Key, Value>();
  /** Objects that must keep their identity at run time, and the pool of each. */
  readonly pools = new Map<Key, Key>();
  readonly arrays = new Map<Key, FlatArray>();
  /** For an array that outlives the iteration that makes it, how many copies may be in use at once. */
  readonly copies = new Map<Key, number>();
  /** The short literals that share a variable with an array, or are pushed to, and so are no tuples. */
  readonly literals = new Map<Key, 'array' | 'list'>();
  /** Calls of `map` or `from` whose elements are not numbers. */
  readonly unrolled = new Set<Key>();
  /** The pools whose objects hold more than numbers, with the properties of each place. */
  readonly deepPools = new Map<Key, (readonly string[])[]>();
  /** Tables, by their identities: those whose objects are replaced, and those that meet private objects in a variable. */
  readonly replaced = new Set<FlatArray>();
  readonly mixed = new Set<FlatArray>();
  /** The columns that are stored to one by one. */
  readonly mutated = new Set<FlatArray>();
  /** The tables that get objects which the kernel made. */
  readonly refilled = new Set<FlatArray>();
  /** Whether the host's settings objects are compared or stored. */
  needsIdentities = false;
  readonly reached = new Set<number>();
  /** The kernel's objects that may end in more than one of the host's places. */
  readonly identified = new Set<Key>();
  /** For a kernel that puts its objects there: the dimensions along which it reads an id. */
  readonly dimensions = new Set<Dimension>();
  /** Calls of `map` or `from` that make a private table, and what its rows are like. */
  readonly rows = new Map<Key, RowType>();
  /** The functions that make a package's scratch variables. */
  readonly scratch = new Set<number>();
  /** The private arrays whose `buffer` is taken. */
  readonly cast = new Set<FlatArray>();
  /** The functions that call themselves, and their parameters that differ from call to call. */
  readonly recursive = new Set<number>();
  readonly varying = new Set<Key>();
  /** The private arrays and the pools that have a part for each depth of recursion. */
  readonly framed = new Set<FlatArray | Key>();
  private readonly keys = new Map<Key, Map<unknown, Key>>();
  private readonly nodes = new Map<Key, object>();
  private keyCount = 0;

  /** Stands for a node that the tree lacks. */
  node(key: Key): object {
    return getOrAdd(this.nodes, key, () => ({}));
  }

  /** The key of a node, a property or an unrolled iteration within the place `parent`. */
  key(parent: Key, part: unknown): Key {
    const children = this.keys.get(parent) ?? new Map<unknown, Key>();
    this.keys.set(parent, children);
    const key = children.get(part) ?? ++this.keyCount;
    children.set(part, key);
    return key;
  }
}

export interface JumpTarget {
  readonly names: readonly string[];
  readonly kind: 'loop' | 'switch' | 'block';
  readonly exit: Label;
  readonly next?: Label;
  exited: boolean;
}

/** One inlined call. */
export interface Frame {
  readonly name: string;
  readonly id: number;
  readonly call?: object;
  readonly caller?: Frame;
  readonly callSite?: Site;
  readonly scope: Scope;
  readonly targets: JumpTarget[];
  readonly exit: Label;
  /** Where the returns meet, unless the function's one `return` ends it. */
  readonly result?: Slot;
  place: Key;
}

/** Ends an attempt at once. */
export class LimitPassed extends Error {}

export interface Source {
  readonly tree: TreeModule;
  readonly inputs: readonly Input[];
  readonly options: TreeOptions;
  readonly recursionDepth: number;
  /** Variables that are assigned after their declaration. */
  readonly reassigned: ReadonlySet<number>;
  /** `Math.random()` gives a float32. */
  readonly drawsFloats: boolean;
  /** For library code: the function to call in place of inlining this one. */
  readonly separate?: (id: number) => IrFunction | undefined;
}

type CellDetails = Partial<Omit<Cell, 'id' | 'op' | 'args' | 'at'>>;

export class Expansion {
  readonly cells: Cell[] = [];
  readonly bindings: [variable: number, cell: Cell][] = [];
  readonly problems: Problem[] = [];
  readonly expectations: Expectation[] = [];
  /** Runs before all else. */
  readonly prologue: Step[] = [];
  steps: Step[] = [];
  frame: Frame;
  site: Site;
  /** The innermost loop. */
  loop?: Label;
  /** This attempt learnt something, so its result is wrong. */
  stale = false;
  /** It changed how some objects are stored, so `facts.shapes` no longer holds. */
  dropsShapes = false;

  readonly aliasing = new Aliasing();
  readonly madeOnce = new MadeOnce();
  /** The arrays that this attempt has brought into being, and the loop that each belongs to. */
  readonly allocated = new Map<FlatArray, Label | undefined>();
  readonly poolSizes = new Map<Key, { size: number; columns: Set<FlatArray> }>();
  /** For each deep pool: the properties of the object in each place. */
  readonly places = new Map<Key, Map<string, Slot>[]>();
  /** The cells in scope that may point into a pool, or say which of several arrays is meant. */
  readonly references: HeldReference[] = [];
  /** For a length that is only known to the item: one that the host knows, and that is no less. */
  readonly capacities = new Map<Cell, Cell>();

  /** For each array that is stored to: what `storeCount` was after its last store in the source. */
  readonly stored = new Map<FlatArray, number>();
  storeCount = 0;
  readonly bigIntCalls = new Map<Key, number>();
  /** The kernel's objects and tuples that have gone into the host's tables by way of a variable. */
  readonly placed = { objects: [] as Key[], tuples: [] as Key[] };
  /** The variable that numbers such objects. */
  serial?: Cell;
  throws = false;
  /** It has a stack or a list whose size the options do not state. */
  mayOutgrow = false;
  /** It has met a function that only linking can supply. */
  isOpen = false;
  /** The innermost recursive function under way, and how many recursive calls are, at run time. */
  recursion?: Recursion;
  depthOfCalls?: Cell;
  /** The expression whose value is not wanted. */
  discarded?: object;
  /** The aliasing clock as the right side of the current assignment began. */
  assignedSince = Infinity;
  /** The copies that `slice` has made of inputs. */
  readonly slices: { readonly source: FlatArray; readonly isChanged: () => boolean }[] = [];

  /** What `facts` said of tables as this attempt began, which must hold throughout. */
  readonly tables: Readonly<Record<'replaced' | 'mixed' | 'mutated' | 'refilled', ReadonlySet<FlatArray>>>;

  private size = 0;
  private depth = 0;

  constructor(
    readonly source: Source,
    readonly facts: Facts,
    at: Position,
  ) {
    this.frame = { name: '', id: -1, scope: { slots: new Map() }, targets: [], exit: { name: '' }, place: 0 };
    this.site = this.siteOf(at);
    const { replaced, mixed, mutated, refilled } = facts;
    this.tables = {
      replaced: new Set(replaced),
      mixed: new Set(mixed),
      mutated: new Set(mutated),
      refilled: new Set(refilled),
    };
  }

  siteOf([file, line, column]: Position): Site {
    if (this.source.tree.functions[this.frame.id]?.isBuiltIn) return this.frame.callSite!;
    return { file: this.source.tree.files[file], line, column, function: this.frame.name, caller: this.frame.callSite };
  }

  /** Attributes what is emitted next to this place. */
  at(position: Position): this {
    this.site = this.siteOf(position);
    return this;
  }

  key(part: unknown): Key {
    return this.facts.key(this.frame.place, part);
  }

  /** Reports a problem, and gives a value on which expansion can go on to find more. */
  refuse(reason: ProblemReason, subject?: string): Value {
    this.problems.push({ reason, subject, site: this.site });
    return { kind: 'nothing' };
  }

  /** Has the call check something of a property of these inputs. */
  expect(inputs: readonly number[] | undefined, key: string, is: Expected): void {
    for (const input of inputs ?? []) {
      const isKnown = this.expectations.some(
        (each) => each[0] === input && each[1] === key && JSON.stringify(each[2]) === JSON.stringify(is),
      );
      if (!isKnown) this.expectations.push([input, key, is]);
    }
  }

  passLimit(sentence: string): never {
    this.refuse('too-large', sentence);
    throw new LimitPassed();
  }

  grow(): void {
    if (++this.size > LIMITS.size) this.passLimit(`With its calls inlined, it has over ${LIMITS.size} operations.`);
  }

  emit(step: DistributiveOmit<Step, 'at'>, at = this.site): void {
    this.grow();
    this.steps.push({ ...step, at });
  }

  /** Faults with `overflow` unless the condition holds. */
  require(condition: Cell, what: string): void {
    this.emit({ kind: 'require', condition, what });
  }

  /** Collects what `body` emits, as an inner scope. */
  nested(body: () => void): Step[] {
    if (++this.depth > LIMITS.nesting) this.passLimit(`Its blocks nest over ${LIMITS.nesting} deep.`);
    const [outer, references, site] = [this.steps, this.references.length, this.site];
    const inner: Step[] = (this.steps = []);
    const stored = this.madeOnce.stored.length;
    body();
    this.madeOnce.stored.length = stored;
    [this.steps, this.references.length, this.site] = [outer, references, site];
    this.depth--;
    return inner;
  }

  /** Emits a loop that repeats until a `break`. */
  repeat(label: Label, body: () => void, update: () => void): void {
    const outer = this.loop;
    this.loop = label;
    this.aliasing.inLoop(() =>
      this.emit({ kind: 'loop', label, body: this.nested(body), update: this.nested(update) }),
    );
    this.loop = outer;
  }

  /** Emits a branch, or just the side that a literal condition takes. */
  branch(condition: Cell, then: () => void, otherwise: () => void = () => {}): void {
    if (condition.op === 'literal') return condition.value ? then() : otherwise();
    this.emit({ kind: 'if', condition, then: this.nested(then), else: this.nested(otherwise) });
  }

  /** A cell that no step computes. */
  cell(op: FlatOp, args: Cell[] = [], details: CellDetails = {}): Cell {
    const cell: Cell = { id: this.cells.length, op, args, boolean: false, name: '', at: this.site, ...details };
    this.grow();
    this.cells.push(cell);
    return cell;
  }

  define(op: FlatOp, args: Cell[] = [], details: CellDetails = {}): Cell {
    const cell = this.cell(op, args, details);
    this.steps.push({ kind: 'define', cell, at: this.site });
    return cell;
  }

  literal(value: number | boolean): Cell {
    return this.cell('literal', [], { value: Number(value), boolean: typeof value === 'boolean' });
  }

  assign(cell: Cell, from: Cell): void {
    cell.args.push(from);
    this.emit({ kind: 'assign', cell, from });
  }
}

type DistributiveOmit<T, K extends PropertyKey> = T extends unknown ? Omit<T, K> : never;
