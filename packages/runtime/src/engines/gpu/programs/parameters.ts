/** Writes the values that a program's layout asks for. */
import type { Parameter } from '../../../../../format/src/contracts/wgsl.js';
import type { Launch } from '../../../../../format/src/formula.js';
import type { NumberArray } from '../../../types.js';
import type { Call } from '../../engine.js';

/** The part of an array that a binding holds. */
export interface View {
  /** In bytes from the binding's start. */
  offset: number;
  /** In elements of the array. */
  first: number;
  count: number;
}

/** All that one dispatch is told. */
export interface Arguments {
  readonly values: Call['values'];
  /** By input. */
  readonly views: readonly (View | undefined)[];
  readonly launch: Launch;
  readonly pass: number;
  readonly seed: number;
  /** The word at which the call's status starts. */
  readonly status: number;
}

function valueOf(parameter: Parameter, args: Arguments): number {
  switch (parameter.kind) {
    case 'scalar':
      return args.values[parameter.input] as number;
    case 'length':
      return (args.values[parameter.input] as NumberArray).length;
    case 'first':
      return args.views[parameter.input]!.first;
    case 'count':
      return args.views[parameter.input]!.count;
    case 'last':
      return Math.max(0, args.views[parameter.input]!.count - 1);
    case 'base':
      return args.views[parameter.input]!.offset / parameter.unit;
    case 'globalSize':
      return args.launch.size[parameter.dimension];
    case 'start':
      return args.launch.start[parameter.dimension];
    case 'end':
      return args.launch.end[parameter.dimension];
    case 'passId':
      return args.pass;
    case 'seed':
      return args.seed;
    case 'status':
      return args.status;
    case 'computed':
      return parameter.value!(args);
    case 'zero':
      return 0;
  }
}

/** Gives whether any byte has changed. */
export function fillParameters(
  target: DataView,
  start: number,
  parameters: readonly Parameter[],
  args: Arguments,
): boolean {
  let changed = false;
  let at = start;
  for (const parameter of parameters) {
    const { type } = parameter;
    const value = valueOf(parameter, args);
    const before = target.getInt32(at, true);
    if (type === 'f64') target.setFloat64(at, value, true);
    else if (type === 'i64') target.setBigInt64(at, BigInt(Math.trunc(value)), true);
    else if (type === 'f32') target.setFloat32(at, value, true);
    else target.setInt32(at, value, true);
    const isWide = type === 'f64' || type === 'i64';
    changed ||= isWide || target.getInt32(at, true) !== before;
    at += isWide ? 8 : 4;
  }
  return changed;
}
