/** Writes one function: its locals, its prologue and its structured control flow. */
import { END, unsigned, type Code, type ValueType, type WasmFunction } from './binary.js';
import { ins } from './instructions.js';

export interface Local {
  readonly type: ValueType;
  readonly index: number;
  readonly get: Code;
}

/** The end of an open block, or the start of an open loop. */
export interface BranchTarget {
  readonly depth: number;
}

const NO_RESULT = 0x40;

export class FunctionWriter {
  readonly parameters: readonly Local[];
  readonly #locals: Local[] = [];
  readonly #inUse: Local[] = [];
  readonly #spare: Record<ValueType, Local[]> = { i32: [], i64: [], f32: [], f64: [], v128: [] };
  readonly #hoisted = new Map<string, Local>();
  readonly #prologue: Code[] = [];
  readonly #body: Code[] = [];
  #depth = 0;

  constructor(parameters: readonly ValueType[]) {
    this.parameters = parameters.map((type) => this.#declare(type));
  }

  emit(...code: Code[]): void {
    this.#body.push(code);
  }

  /** A local that lasts until the innermost `scoped` call returns. */
  local(type: ValueType): Local {
    const local = this.#spare[type].pop() ?? this.#declare(type);
    this.#inUse.push(local);
    return local;
  }

  /** Locals are recycled, because an engine's compile time grows with their number times the branches. */
  scoped(write: () => void): void {
    const mark = this.#inUse.length;
    write();
    for (const local of this.#inUse.splice(mark)) this.#spare[local.type].push(local);
  }

  set(local: Local, value: Code): void {
    this.emit(assignment(local, value));
  }

  /** Computes a value now, into a new local. */
  hold(type: ValueType, value: Code): Local {
    const local = this.local(type);
    this.set(local, value);
    return local;
  }

  /** Computes a value once, as the function starts. */
  hoist(key: string, type: ValueType, value: Code): Code {
    return this.hoistLocal(key, type, value).get;
  }

  /** A local that has this value as the function starts. */
  hoistLocal(key: string, type: ValueType, value: Code): Local {
    let local = this.#hoisted.get(key);
    if (!local) {
      this.#hoisted.set(key, (local = this.#declare(type)));
      this.#prologue.push(assignment(local, value));
    }
    return local;
  }

  block(write: (end: BranchTarget) => void): void {
    this.#nest(ins('block'), write);
  }

  loop(write: (start: BranchTarget) => void): void {
    this.#nest(ins('loop'), write);
  }

  when(condition: Code, then: () => void, otherwise?: () => void): void {
    this.#nest(ins('if', condition), () => {
      then();
      if (!otherwise) return;
      this.emit(ins('else'));
      otherwise();
    });
  }

  branch(target: BranchTarget, condition?: Code): void {
    this.emit(condition === undefined ? ins('br') : ins('br_if', condition), unsigned(this.#depth - target.depth));
  }

  finish(results: readonly ValueType[] = []): WasmFunction {
    const types = this.#locals.map((local) => local.type);
    const parameters = types.splice(0, this.parameters.length);
    return { parameters, results, locals: types, code: [this.#prologue, this.#body] };
  }

  #nest(opening: Code, write: (target: BranchTarget) => void): void {
    this.emit(opening, NO_RESULT);
    write({ depth: ++this.#depth });
    this.#depth--;
    this.emit(END);
  }

  #declare(type: ValueType): Local {
    const index = this.#locals.length;
    const local = { type, index, get: [ins('local.get'), unsigned(index)] };
    this.#locals.push(local);
    return local;
  }
}

function assignment(local: Local, value: Code): Code {
  return [ins('local.set', value), unsigned(local.index)];
}

export function call(index: number, ...args: Code[]): Code {
  return [ins('call', ...args), unsigned(index)];
}
