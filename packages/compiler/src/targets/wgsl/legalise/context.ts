/** What the legalising passes share, and what they leave for the layout. */
import type { Computation } from '../../../../../format/src/contracts/computed.js';
import type { Binding, CheckInfo, LogInfo, Parameter, WgslRequest } from '../../../../../format/src/contracts/wgsl.js';
import { builtin, op, read, variable } from '../../../ir/build.js';
import type { Access, Expr, IrArray, IrFunction, Stmt, Variable } from '../../../ir/nodes.js';
import { uint } from '../../../ir/bits.js';

export class Context {
  /** Each parameter is a variable that the emitter declares at the top of the entry point. */
  readonly parameters = new Map<Variable, Parameter>();
  /** The arrays that stand for whole bindings. */
  readonly bindings = new Map<IrArray, Binding['holds']>();
  readonly tables: number[] = [];
  /** The words of `COMPUTED_TABLES`. */
  readonly computedWords: Parameter[] = [];
  readonly computations: Computation[] = [];
  readonly logs: LogInfo[] = [];
  readonly #status: IrArray = { name: 'status', element: 'u32', space: 'global' };
  readonly #byKey = new Map<string, Variable>();

  constructor(
    readonly request: WgslRequest,
    /** Where each scratch array lies in its binding, in bytes. */
    readonly scratchOffsets: ReadonlyMap<IrArray, number> = new Map(),
    /** A kernel and its followers number theirs in one list. */
    readonly checks: CheckInfo[] = [],
  ) {
    this.bindings.set(this.#status, 'status');
  }

  parameter(name: string, parameter: Parameter): Expr {
    const key = JSON.stringify(parameter);
    let target = this.#byKey.get(key);
    if (!target) {
      this.#byKey.set(key, (target = variable(name, parameter.type)));
      this.parameters.set(target, parameter);
    }
    return read(target);
  }

  /** For a global array of the kernel's. */
  bindingOf(array: IrArray): number | 'scratch' | undefined {
    return this.scratchOffsets.has(array) ? 'scratch' : this.request.placements[array.input!]?.binding;
  }

  numberOf(computation: Computation): number {
    if (!this.computations.includes(computation)) this.computations.push(computation);
    return this.computations.indexOf(computation);
  }

  /** A word of this call's status. */
  status(word: Expr): Access {
    const start = this.parameter('statusStart', { kind: 'status', type: 'u32' });
    return { array: this.#status, index: op('add', start, word), inBounds: true };
  }

  /** Stores consecutive words of the status. */
  record(start: Expr, words: readonly Expr[]): Stmt[] {
    return words.map((value, i) => ({ kind: 'store', ...this.status(op('add', start, uint(i))), value }));
  }
}

/** The tables that the host computes for each dispatch. They are the first field of the parameters. */
export const COMPUTED_TABLES: IrArray = { name: 'computed_tables', element: 'u32', space: 'global' };

/** The emitter supplies this function's code. It holds barriers, so a call must stand alone in a `let`. */
export const GROUP_OR: IrFunction = { name: 'group_or', parameters: [], body: [], result: uint(0) };

/** The union of the bits that the threads of a group give. WGSL knows it to be uniform. */
export function groupOr(bits: Expr): Expr {
  return { kind: 'call', type: 'u32', callee: GROUP_OR, args: [bits, builtin('threadIndex')] };
}
