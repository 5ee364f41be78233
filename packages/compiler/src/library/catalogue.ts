/**
 * Where the library's functions are. One is named after its operation and its first operand's type, as
 * `sinF32`, or `f64ToI32` for a conversion. Each bundle loads only when a kernel needs it.
 */
import type { Op, Type } from '../ir/nodes.js';
import { ELEMENTARY, type Operation } from '../ir/operations.js';
import { isWide, type Target } from './native.js';
import type { Bundle } from './packed.js';

export const BUNDLES = {
  basic: () => import('./generated/basic.js'),
  conversions: () => import('./generated/conversions.js'),
  random: () => import('./generated/random.js'),
  remainder: () => import('./generated/remainder.js'),
  'wide-integers': () => import('./generated/wide-integers.js'),
  'float-trigonometry': () => import('./generated/float-trigonometry.js'),
  'float-exponentials': () => import('./generated/float-exponentials.js'),
  'soft-doubles': () => import('./generated/soft-doubles.js'),
  'double-math': () => import('./generated/double-math.js'),
  'soft-double-math': () => import('./generated/soft-double-math.js'),
} satisfies Record<string, () => Promise<{ default: Bundle }>>;

export interface LibraryCall {
  bundle: keyof typeof BUNDLES;
  name: string;
  args: Op['args'];
}

const TRIGONOMETRY: readonly Operation[] = ['sin', 'cos', 'tan', 'asin', 'acos', 'atan', 'atan2'];
const PERIODIC: readonly Operation[] = ['sin', 'cos', 'tan'];

function bundleOf(op: Operation, from: Type, target: Target): LibraryCall['bundle'] {
  if (op === 'random') return 'random';
  if (op === 'convert' || (op === 'cut' && isWide(from))) return 'conversions';
  if (from === 'i64') return 'wide-integers';
  if (op === 'rem') return 'remainder';
  if (!ELEMENTARY.includes(op)) return from === 'f64' ? 'soft-doubles' : 'basic';
  if (from === 'f64') return target === 'wasm' ? 'double-math' : 'soft-double-math';
  return TRIGONOMETRY.includes(op) ? 'float-trigonometry' : 'float-exponentials';
}

/** The function that computes an operation for any operands. */
export function generalCall({ op, type, args }: Op, target: Target): LibraryCall {
  const from = args[0].type;
  const name = op === 'convert' ? `${from}To${type.toUpperCase()}` : op + (op === 'random' ? type : from).toUpperCase();
  // Where doubles are native, they are the quickest way to take out whole periods.
  const variant = target === 'wasm' && (op === 'rem' || (from === 'f32' && PERIODIC.includes(op))) ? 'ByDoubles' : '';
  return { bundle: bundleOf(op, from, target), name: name + variant, args };
}
