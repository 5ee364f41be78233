/** What it costs to bring resident data to a processor, and when that is worth it. */
import { residentsUsed, residentsWritten, type RuntimeCall } from '../call/call.js';
import type { ResidentArray } from '../memory/registry.js';
import { costNow, least, type Quote } from './contest.js';
import { ratesOf, type Processor } from './rates.js';

export interface Moves {
  /** The residents that are not where each kind of processor needs them. */
  readonly toGpu: readonly ResidentArray[];
  readonly toCpu: readonly ResidentArray[];
  readonly gpuMoveTime: number;
  readonly cpuMoveTime: number;
  /** What the caller's own `put` and `get` between calls cost, if the data lives on the GPU. */
  readonly gpuTraffic: number;
  /** What it costs to send results on to a renderer, if they are made on the CPU. */
  readonly cpuTraffic: number;
}

const NO_MOVES: Moves = { toGpu: [], toCpu: [], gpuMoveTime: 0, cpuMoveTime: 0, gpuTraffic: 0, cpuTraffic: 0 };

/** `boundForGpu` holds the residents that earlier calls of a batch will have written there. */
export function movesOf(call: RuntimeCall, boundForGpu?: ReadonlyMap<ResidentArray, unknown>): Moves {
  if (!call.inputs.hasResidents) return NO_MOVES;
  const { copy, call: roundTrip } = ratesOf('gpu');
  const moves = { ...NO_MOVES, toGpu: [] as ResidentArray[], toCpu: [] as ResidentArray[] };
  for (const resident of residentsUsed(call)) {
    const { byteLength } = resident;
    const newest = boundForGpu?.has(resident) ? 'device' : resident.newest;
    const exchanged = Math.min(resident.exchanged, 2 * byteLength);
    moves.gpuTraffic += exchanged * copy;
    if (resident.isDrawn && residentsWritten(call).includes(resident))
      moves.cpuTraffic += byteLength * copy + roundTrip;
    if (resident.isAdopted) {
      // It returns to the application's buffer after every call.
      moves.cpuTraffic += byteLength * copy + roundTrip;
    } else if (newest === 'host') {
      moves.toGpu.push(resident);
      moves.gpuMoveTime += Math.max(0, byteLength - exchanged) * copy;
    } else if (newest === 'device' || residentsWritten(call).includes(resident)) {
      // Writing the host's copy spoils the device's, which must then be sent again.
      moves.toCpu.push(resident);
      moves.cpuMoveTime += byteLength * copy + (newest === 'device' ? roundTrip : 0);
    }
  }
  return moves;
}

function isSameSide(a: Processor, b: Processor): boolean {
  return (a === 'gpu') === (b === 'gpu');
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
  const others = quotes.filter(({ processor }) => !isSameSide(processor, wanted.processor));
  if (others.length === 0) return wanted;
  const other = least(others, costNow);
  const advantage = other.steady - wanted.steady;
  const away = wanted.processor === 'gpu' ? moves.toGpu : moves.toCpu;
  for (const resident of residentsUsed(call)) {
    resident.regret = Math.max(0, resident.regret + (away.includes(resident) ? advantage : -calls * advantage));
  }
  if (costNow(other) < costNow(wanted) && away.some(({ regret }) => 2 * regret < wanted.moveTime)) return other;
  for (const resident of away) resident.regret = 0;
  return wanted;
}
