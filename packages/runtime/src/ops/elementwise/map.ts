/** What the elementwise operations share: each is a subclass that defines `apply`. */
import { Kernel } from '../../kernel.js';
import { elementOf } from '../../memory/arrays.js';
import type { NumberArray } from '../../types.js';
import {
  Checks,
  floatTypeFor,
  isFloatArray,
  type DefaultOutput,
  type Input,
  type OperationOptions,
  type Output,
  type OutputOptions,
} from '../arguments.js';
import type { Steps } from '../steps.js';

type Operand = NumberArray | number;

export interface UnaryOperation {
  <Out extends Output>(x: Input, options: OperationOptions & { out: Out }): Promise<Out>;
  <X extends Input>(x: X, options?: OperationOptions): Promise<DefaultOutput<X>>;
}

export interface BinaryOperation {
  <Out extends Output>(a: Input | number, b: Input | number, options: OperationOptions & { out: Out }): Promise<Out>;
  <A extends Input | number, B extends Input | number>(
    a: A,
    b: B,
    options?: OperationOptions,
  ): Promise<DefaultOutput<A | B>>;
}

export abstract class Unary extends Kernel {
  constructor(
    private readonly x: NumberArray,
    private readonly out: NumberArray,
  ) {
    super();
  }

  protected abstract apply(x: number): number;

  run(): void {
    const i = this.getGlobalId();
    this.out[i] = this.apply(this.x[i]);
  }
}

export class Copy extends Unary {
  protected apply(x: number): number {
    return x;
  }
}

/** With a scalar on one side, both `a` and `b` hold the other side's array. */
export abstract class Binary extends Kernel {
  private readonly a: NumberArray;
  private readonly b: NumberArray;
  private readonly scalar: number;
  private readonly scalarFirst: boolean;
  private readonly scalarSecond: boolean;

  constructor(
    a: Operand,
    b: Operand,
    private readonly out: NumberArray,
  ) {
    super();
    this.scalarFirst = typeof a === 'number';
    this.scalarSecond = typeof b === 'number';
    this.a = (typeof a === 'number' ? b : a) as NumberArray;
    this.b = typeof b === 'number' ? this.a : b;
    this.scalar = [a, b].find((operand) => typeof operand === 'number') ?? 0;
  }

  protected abstract apply(a: number, b: number): number;

  run(): void {
    const i = this.getGlobalId();
    if (this.scalarFirst) this.out[i] = this.apply(this.scalar, this.b[i]);
    else if (this.scalarSecond) this.out[i] = this.apply(this.a[i], this.scalar);
    else this.out[i] = this.apply(this.a[i], this.b[i]);
  }
}

const isFloat32 = (operand: Operand): boolean => elementOf(operand) === 'f32';

/**
 * A kernel computes in float32 whatever comes from a `Float32Array` and is not stored as a double. That is as good as
 * the plain loop only if all the other arrays hold float32s too. Otherwise it gets such operands as doubles.
 */
function exactOperands(steps: Steps, operands: readonly Operand[], out: NumberArray, isSensitive = false): Operand[] {
  const fits = (operand: Operand): boolean =>
    typeof operand === 'number'
      ? !isSensitive || (Math.fround(operand) === operand && Math.abs(operand) <= 2 ** 24)
      : isFloat32(operand);
  if (elementOf(out) === 'f64' || [...operands, out].every(fits)) return [...operands];
  return operands.map((operand) => {
    if (!isFloat32(operand)) return operand;
    const doubles = steps.scratch(Float64Array, out.length);
    steps.run(out.length, Copy, operand as NumberArray, doubles);
    return doubles;
  });
}

async function map(
  name: string,
  given: Readonly<Record<string, Input>>,
  options: OutputOptions<Output>,
  plan: (steps: Steps, inputs: Readonly<Record<string, Operand>>, out: NumberArray) => void,
): Promise<Output> {
  const check = new Checks(name, options, ['out']);
  const inputs = check.arrays(given);
  const arrays = Object.values(inputs);
  if (arrays.length === 0) check.fail('a and b are both numbers, and one must be an array');
  const { out: result = new (floatTypeFor(...arrays))(arrays[0].length) } = options;
  const out = check.output(result);
  check.sameLength({ ...inputs, out });
  check.apartOrSame('out', out, inputs);
  await check.run((steps) => plan(steps, inputs, out));
  return result;
}

export function unary(name: string, Class: new (x: NumberArray, out: NumberArray) => Unary): UnaryOperation {
  const operation = (x: Input, options = {}) =>
    map(name, { x }, options, (steps, inputs, out) =>
      steps.run(out.length, Class, exactOperands(steps, [inputs.x], out)[0] as NumberArray, out),
    );
  return operation as UnaryOperation;
}

type BinaryClass = new (a: Operand, b: Operand, out: NumberArray) => Binary;

/** For whole operands on which integer arithmetic could fault, where JavaScript's gives a value. */
interface InDoubles {
  readonly Class: BinaryClass;
  readonly isNeeded: (b: Operand, out: NumberArray) => boolean;
}

function isWhole(operand: Operand): boolean {
  return typeof operand === 'number' ? Number.isInteger(operand) : !isFloatArray(operand);
}

interface Traits {
  readonly inDoubles?: InDoubles;
  /** Rounding a scalar operand to float32 could change the result by far more than that. */
  readonly isSensitive?: boolean;
}

export function binary(name: string, Usual: BinaryClass, { inDoubles, isSensitive }: Traits = {}): BinaryOperation {
  const operation = (first: Input | number, second: Input | number, options = {}) => {
    const given = { ...(typeof first !== 'number' && { a: first }), ...(typeof second !== 'number' && { b: second }) };
    return map(name, given, options, (steps, { a = first as Operand, b = second as Operand }, out) => {
      const Class = isWhole(a) && isWhole(b) && inDoubles?.isNeeded(b, out) ? inDoubles.Class : Usual;
      const [left, right] = exactOperands(steps, [a, b], out, isSensitive);
      steps.run(out.length, Class, left, right, out);
    });
  };
  return operation as BinaryOperation;
}
