/**
 * The typed IR that every back end shares. It is never stored, so it is free to change.
 *
 * A kernel is one structured body: the user's helpers are inlined and their objects are scalars.
 * Expressions are pure, and a back end may evaluate all of one's operands, so a load that needs a
 * guard sits inside an `if`. Effects are statements. Nodes are never mutated; variables, arrays and
 * labels are compared by identity, and their names are only hints for an emitter's namer.
 */
import type { Fault, Site, Type } from '../../../format/src/contracts/values.js';
import type { ElementType, TreeOptions } from '../../../format/src/tree/nodes.js';
import type { Operation } from './operations.js';

export type { ElementType, Fault, Site, Type };

export interface Variable {
  /** The source's name; empty for a temporary. */
  readonly name: string;
  readonly type: Type;
  /** Only a mutable variable can be the target of `assign`. */
  readonly mutable: boolean;
}

export interface Label {
  readonly name: string;
  /** Of a loop that runs too few times to be worth staging or lengthening. */
  readonly isShort?: true;
  /** Of a loop that few items reach, and that so adds nothing to an item's usual work. */
  readonly isRare?: true;
  /** Of a loop that carries error bounds. They add to its weight, and should not keep it from being unrolled. */
  readonly hasBounds?: true;
  /** Of a loop that restores private arrays at indexes from a log. Writing out the loops around it would free none of those. */
  readonly restores?: true;
}

export interface IrArray {
  readonly name: string;
  readonly element: ElementType;
  /** `group` arrays start each group as zeros; `private` ones exist from their `allocate`. */
  readonly space: 'global' | 'group' | 'private' | 'constant';
  /** The tree's input, for a global array or a `localArray` field. Its length is then the host's. */
  readonly input?: number;
  /** For any other array: an `i32` built from constants, params and the lengths of inputs. */
  readonly length?: Expr;
  /** The contents of a constant array. */
  readonly values?: readonly number[];
  /** Set on a group array that a pass fills before it reads, and that so needs no zeros. */
  readonly scratch?: boolean;
}

export type Dimension = 0 | 1 | 2;

/** All are `i32`, apart from the `u32` seed. `passId` and `seed` use dimension 0. */
export type BuiltinName =
  | 'globalId'
  | 'globalSize'
  | 'localId'
  | 'localSize'
  | 'groupId'
  | 'numGroups'
  | 'passId'
  | 'seed'
  // The part of the range that this dispatch runs: `start <= globalId < end`.
  | 'start'
  | 'end'
  // Only during GPU scheduling: the least and the greatest id of the items that a workgroup runs together.
  | 'tileFirst'
  | 'tileLast'
  // Only after GPU scheduling, which defines the ids above in terms of these and removes them.
  | 'threadIndex'
  | 'workgroupId'
  | 'workgroupCount'
  | 'subgroupLane';

export interface Access {
  readonly array: IrArray;
  /** An `i32`. */
  readonly index: Expr;
  /**
   * The index is proven to lie in the array, even in an item that runs on after a failed check.
   * Without it, a back end must keep the access out of other memory: a bad load gives any value,
   * and a bad store or atomic does nothing.
   */
  readonly inBounds?: boolean;
}

export type Expr =
  /** A `bool` is 0 or 1. The value is exact in its type. */
  | { readonly kind: 'const'; readonly type: Type; readonly value: number }
  | { readonly kind: 'variable'; readonly type: Type; readonly variable: Variable }
  /** A scalar input: the host's number, rounded if the type is `f32`. One input may appear in several types. */
  | { readonly kind: 'param'; readonly type: Type; readonly input: number; readonly name: string }
  /** Only in a general body: whether this call's input is of one of these kinds. */
  | { readonly kind: 'inputIs'; readonly type: 'bool'; readonly input: number; readonly kinds: readonly ElementType[] }
  | { readonly kind: 'builtin'; readonly type: Type; readonly name: BuiltinName; readonly dimension: Dimension }
  | { readonly kind: 'length'; readonly type: 'i32'; readonly array: IrArray }
  /** Its type is `valueType(array.element)`. */
  | ({ readonly kind: 'load'; readonly type: Type; readonly at?: Site } & Access)
  | { readonly kind: 'op'; readonly type: Type; readonly op: Operation; readonly args: readonly Expr[] }
  | { readonly kind: 'call'; readonly type: Type; readonly callee: IrFunction; readonly args: readonly Expr[] };

export type AtomicOperation =
  'add' | 'sub' | 'and' | 'or' | 'xor' | 'min' | 'max' | 'exchange' | 'compareExchange' | 'load' | 'store';

export type SubgroupOperation = 'add' | 'min' | 'max' | 'or' | 'xor' | 'exclusiveAdd' | 'shuffle' | 'shuffleXor';

export type Stmt = { readonly at?: Site } &
  /** In scope for the rest of its statement list. */
  (
    | { readonly kind: 'let'; readonly variable: Variable; readonly value: Expr }
    | { readonly kind: 'assign'; readonly variable: Variable; readonly value: Expr }
    /** Brings a private array into scope, full of zeros, each time it runs. */
    | { readonly kind: 'allocate'; readonly array: IrArray }
    /** The value has type `valueType(array.element)`. Narrow elements keep its low bits; a `u8c` value is already 0 to 255. */
    | ({ readonly kind: 'store'; readonly value: Expr } & Access)
    /**
     * On `i32` and `u32` elements; `add`, `min` and `max` on `f32` too, where `min` and `max` are
     * `Math`'s. Declares `result`, if there is one, as the old value. `compareExchange` is strong, and its
     * operands are the expected value and the replacement. One that `loops/deferral` has put off has a `site`, and more operands.
     */
    | ({
        readonly kind: 'atomic';
        readonly op: AtomicOperation;
        readonly operands: readonly Expr[];
        readonly result?: Variable;
      } & Access)
    | { readonly kind: 'if'; readonly condition: Expr; readonly then: Block; readonly else: Block }
    /** `while (condition) { body; update }`. `continue` goes to `update`, which cannot see the body's variables and may `break`. */
    | {
        readonly kind: 'loop';
        readonly label: Label;
        readonly condition: Expr;
        readonly body: Block;
        readonly update: Block;
        readonly count?: Count;
      }
    /** A scope that `break` can leave: an inlined function, a `switch` or a labelled statement. */
    | { readonly kind: 'block'; readonly label: Label; readonly body: Block }
    /** The label may belong to any enclosing loop or block. */
    | { readonly kind: 'break' | 'continue'; readonly label: Label }
    /** Waits for the group. `local` orders group arrays, `global` all arrays. */
    | { readonly kind: 'barrier'; readonly scope: 'local' | 'global' }
    /**
     * Faults unless the condition holds. The item may stop here, or run on with wrong values so long as
     * it ends and reports this fault first. `index` is in any numeric type.
     */
    | {
        readonly kind: 'check';
        readonly condition: Expr;
        readonly fault: Fault;
        readonly index?: Expr;
        /** For the message of a `throw`. */
        readonly values?: readonly Expr[];
        readonly at: Site;
        readonly item?: Item;
      }
    /** Prints the parts, joined, as JavaScript would. */
    | {
        readonly kind: 'log';
        readonly level: 'log' | 'assert';
        readonly parts: readonly (string | Expr)[];
        readonly item?: Item;
      }
    /** One line for a reader of the emitted code. It may hold users' text. */
    | { readonly kind: 'comment'; readonly text: string }
    | { readonly kind: 'debugger' }
    /**
     * Only after barriers are made uniform: a barrier that declares `result` as the `bool` that every item
     * of the group gave. If they disagree, it faults with `divergent-barrier`, and the result is false.
     * Only after GPU scheduling, the value may be a `u32`: the result is then the union of the threads' bits.
     */
    | { readonly kind: 'vote'; readonly value: Expr; readonly result: Variable; readonly at: Site }
    /**
     * Only after splitting at barriers, for the CPU: runs the body once for each item of the group.
     * What stands outside runs once a group, and uses no item's ids.
     */
    | { readonly kind: 'eachItem'; readonly body: Block }
    /** Only after GPU scheduling: declares two or four variables from the elements at `index`, a multiple of their number. */
    | ({ readonly kind: 'loadVector'; readonly results: readonly Variable[] } & Access)
    | ({ readonly kind: 'storeVector'; readonly values: readonly Expr[] } & Access)
    /** Only after GPU scheduling, where every thread of a subgroup reaches it. */
    | {
        readonly kind: 'subgroup';
        readonly op: SubgroupOperation;
        readonly operands: readonly Expr[];
        readonly result: Variable;
      }
  );

export type Load = Extract<Expr, { kind: 'load' }>;
export type Op = Extract<Expr, { kind: 'op' }>;
export type StmtOf<Kind extends Stmt['kind']> = Extract<Stmt, { kind: Kind }>;
export type Atomic = StmtOf<'atomic'>;
export type Check = StmtOf<'check'>;
export type Jump = StmtOf<'break' | 'continue'>;
export type Store = StmtOf<'store'>;
export type Loop = StmtOf<'loop'>;

/**
 * Makes a loop `for (counter = from; counter < to; counter += step)`, with `>` for a negative step. The condition is that
 * test, the update is that step, and nothing else assigns the counter. The body may still break.
 *
 * The simplifier counts loops, and the walkers keep the count up to date. So a pass may ignore it, unless it replaces the
 * condition or the update, or changes the counter's first value: then it starts from `uncounted(loop)`.
 */
export interface Count {
  /** An integer, declared before the loop. */
  readonly counter: Variable;
  /** Both bounds have the same value just before the loop and all through it. */
  readonly from: Expr;
  readonly to: Expr;
  readonly step: number;
}

/** The global ids of the item that a statement belongs to. GPU scheduling fills it in. */
export type Item = readonly Expr[];

export type Block = readonly Stmt[];

/** A pure function of scalars from the built-in library. It has no checks and reads only constant and private arrays. */
export interface IrFunction {
  readonly name: string;
  readonly parameters: readonly Variable[];
  readonly body: Block;
  /** Evaluated after the body, in its scope. */
  readonly result: Expr;
}

/** The work of one item. `arraysOf` in `walk.ts` lists the arrays that it uses. */
export interface IrKernel {
  readonly name: string;
  readonly options: TreeOptions;
  readonly body: Block;
  /** Set by `Plan.specialise`: some float32 sum may be long enough to need `stabiliseSums`. */
  readonly hasLongSums?: boolean;
  /** A GPU would take far longer to compile it with its loops written out, and run it no faster. */
  readonly keepsLoops?: boolean;
  /** A GPU may interpret its doubles, until tuning finds better. */
  readonly mayBeInterpreted?: boolean;
  /** It computes adjoints, whose sums may be taken in any order. */
  readonly isDerivative?: boolean;
}
