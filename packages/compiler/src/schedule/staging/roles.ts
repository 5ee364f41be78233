/**
 * Who does what in a group that stages. Usually every thread both fetches and works on items. Where few
 * groups run, nothing else hides the wait for memory, so extra threads do the fetching and nothing more.
 */
import type { LoopAxis } from '../../../../format/src/contracts/schedule.js';
import { builtin, int, op, plus, TRUE } from '../../ir/build.js';
import type { Expr } from '../../ir/nodes.js';

/** The threads of a warp, which a GPU runs in lockstep. Workers and fetchers should never share one. */
export const LOCKSTEP = 32;

export interface Roles {
  /** All the threads of a group. */
  readonly size: number;
  /** Whether those that fetch are others than those that work. */
  readonly isSplit: boolean;
  readonly isWorker: Expr;
  readonly isFetcher: Expr;
  /** How many fetch, and a thread's number among them. */
  readonly fetchers: number;
  readonly fetcher: Expr;
}

export function rolesOf(workers: number, { fetchers }: LoopAxis): Roles {
  const thread = builtin('threadIndex');
  if (!fetchers) {
    return { size: workers, isSplit: false, isWorker: TRUE, isFetcher: TRUE, fetchers: workers, fetcher: thread };
  }
  const first = LOCKSTEP * Math.ceil(workers / LOCKSTEP);
  return {
    size: first + fetchers,
    isSplit: true,
    isWorker: op('lt', thread, int(workers)),
    isFetcher: op('ge', thread, int(first)),
    fetchers,
    fetcher: plus(thread, int(-first)),
  };
}
