/** What it costs to bring resident data to a processor, and when that is worth it. */
import type { RuntimeCall } from '../call/call.js';
import type { ResidentArray } from '../memory/registry.js';
import { residentsUsed, residentsWritten } from '../residents/of-call.js';
import { costNow, least, type Quote } from './policy.js';
import { ratesOf } from './rates.js';

interface Side {
  /** The residents that are not where this side needs them, and the time to fetch them. */
  readonly away: ResidentArray[];
  moveTime: number;
  /** What every call costs besides: the caller's own `put` and `get`, or sending results on to a renderer. */
  traffic: number;
}

export type Moves = Record<'gpu' | 'cpu', Side>;

/** `boundForGpu` holds the residents that earlier calls of a batch will have written there. */
export function movesOf(call: RuntimeCall, boundForGpu?: ReadonlyMap<ResidentArray, unknown>): Moves {
  const { copy, call: roundTrip } = ratesOf('gpu');
  const [gpu, cpu] = [0, 1].map((): Side => ({ away: [], moveTime: 0, traffic: 0 }));
  for (const resident of residentsUsed(call)) {
    const { byteLength } = resident;
    const isWritten = residentsWritten(call).includes(resident);
    const newest = boundForGpu?.has(resident) ? 'device' : resident.newest;
    const exchanged = Math.min(resident.exchanged, 2 * byteLength);
    gpu.traffic += exchanged * copy;
    if (resident.isDrawn && isWritten) cpu.traffic += byteLength * copy + roundTrip;
    if (resident.isAdopted) {
      // It returns to the application's buffer after every call.
      cpu.traffic += byteLength * copy + roundTrip;
    } else if (newest === 'host') {
      gpu.away.push(resident);
      gpu.moveTime += Math.max(0, byteLength - exchanged) * copy;
    } else if (newest === 'device' || isWritten) {
      // Writing the host's copy spoils the device's, which must then be sent again.
      cpu.away.push(resident);
      cpu.moveTime += byteLength * copy + (newest === 'device' ? roundTrip : 0);
    }
  }
  return { gpu, cpu };
}

/**
 * Kernels that share an array may each prefer another side. The array moves only when the calls that
 * suffer from its place have lost more than the others have gained, by half of what the move costs.
 */
export function weighMoves(
  call: RuntimeCall,
  wanted: Quote,
  quotes: readonly Quote[],
  moves: Moves,
  calls: number,
): Quote {
  const others = quotes.filter(({ processor }) => (processor === 'gpu') !== (wanted.processor === 'gpu'));
  if (others.length === 0) return wanted;
  const other = least(others, costNow);
  const advantage = other.steady - wanted.steady;
  const { away } = wanted.processor === 'gpu' ? moves.gpu : moves.cpu;
  const towards = wanted.processor === 'gpu' ? 1 : -1;
  for (const resident of residentsUsed(call)) {
    const pull = towards * resident.regret;
    resident.regret =
      towards * (away.includes(resident) ? Math.max(0, pull) + advantage : Math.min(0, pull + calls * advantage));
  }
  const isEarned = away.every(({ regret }) => 2 * towards * regret >= wanted.moveTime);
  return isEarned || costNow(wanted) <= costNow(other) ? wanted : other;
}
