import type { Backend } from 'runwide';
import { check, type Failure } from './check.js';
import { load } from './load.js';
import { simplifications, textOf, type Program } from './program.js';

export interface Finding {
  readonly program: Program;
  readonly failure: Failure;
}

/** Candidates that are compiled together. */
const BATCH = 3;

/** Simplifies a program for as long as it fails in the same way, or until `performance.now()` passes the deadline. */
export async function shrink(finding: Finding, deadline: number): Promise<Finding> {
  const { stage, sort } = finding.failure;
  const backends: Backend[] = stage === 'compiler' || stage === 'generator' ? [] : [stage];
  let best = finding;
  // Steps come greatest first, and one that has been refused is seldom worth another try until the others have had theirs.
  for (let next = 0, progressed = false; performance.now() < deadline;) {
    const bodies = simplifications(best.program.body).slice(next, next + BATCH);
    if (bodies.length === 0) {
      if (!progressed) break;
      [next, progressed] = [0, false];
      continue;
    }
    for (const loaded of load(bodies.map((body) => ({ ...best.program, body })))) {
      const failure = await check(loaded, backends);
      if (failure?.stage === stage && failure.sort === sort) {
        [best, progressed] = [{ program: loaded.program, failure }, true];
        break;
      }
      next++;
    }
  }
  return best;
}

export function describe({ program: { body, ...launch }, failure }: Finding): string {
  const { size, localSize, passes } = launch;
  return `${failure.stage}, ${failure.sort}: ${failure.detail}\n${JSON.stringify({ size, localSize, passes })}\n${textOf(body).replace(/\n+/g, '\n')}`;
}
