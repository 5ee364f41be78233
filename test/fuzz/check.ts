/** Compares what a back end makes of a program with plain JavaScript. */
import { KernelError, Range, type Backend } from 'runwide';
import type { Loaded } from './load.js';
import type { Program } from './program.js';
import { ExpectedFault, isLocal, runPlainly, STRAY } from './reference.js';

export interface Failure {
  /** `generator` is for a program that is itself at fault. */
  readonly stage: Backend | 'compiler' | 'generator';
  /** Shrinking keeps the stage and the sort. */
  readonly sort: string;
  readonly detail: string;
}

function rangeOf({ size: [x, y = 1, z = 1], localSize }: Program): Range {
  return localSize
    ? Range.create3D(x, y, z, localSize[0], localSize[1] ?? 1, localSize[2] ?? 1)
    : Range.create3D(x, y, z);
}

function difference(got: unknown, want: unknown, tolerance: number, path: string): string | undefined {
  if (typeof got === 'number' && typeof want === 'number') {
    const isClose = Number.isFinite(want) && Math.abs(got - want) <= tolerance * Math.max(1, Math.abs(want));
    return isClose || Object.is(got, want) ? undefined : `${path} is ${got}, not ${want}`;
  }
  if (typeof want === 'bigint') return got === want ? undefined : `${path} is ${String(got)}, not ${want}`;
  if (typeof want !== 'object' || isLocal(want)) return undefined;
  for (const [key, value] of Object.entries(want!)) {
    const found = difference((got as Record<string, unknown>)[key], value, tolerance, `${path}[${key}]`);
    if (found) return found;
  }
  return undefined;
}

/** The kernel's fields after each run, or the fault that must end it. */
function expectations({ plain, program }: Loaded): (object | ExpectedFault)[] {
  return (plain().vary ? [1, 2] : [1]).map((runs) => {
    const kernel = plain();
    try {
      for (let run = 0; run < runs; run++) {
        if (run > 0) kernel.vary!();
        runPlainly(kernel, program);
      }
      return kernel;
    } catch (error) {
      if (error instanceof ExpectedFault) return error;
      throw error;
    }
  });
}

/** Is told of a fault that stood, as the program allows, for JavaScript's answer. */
type OnFault = (backend: Backend, error: KernelError) => void;

async function checkOn(
  stage: Backend,
  loaded: Loaded,
  expected: readonly object[],
  onFault?: OnFault,
): Promise<Failure | undefined> {
  const { program, lineAt } = loaded;
  const kernel = loaded.compiled();
  try {
    for (const [run, want] of expected.entries()) {
      if (run > 0) kernel.vary!();
      const required = want instanceof ExpectedFault ? want.code : undefined;
      try {
        await kernel.execute(rangeOf(program), { backend: stage, passes: program.passes });
      } catch (error) {
        if (!(error instanceof KernelError)) return { stage, sort: 'crash', detail: `${(error as Error).stack}` };
        const line = lineAt(error.line ?? 0);
        const isAllowed = [required, ...(program.mayFault ?? [])].includes(error.code as never);
        if (isAllowed && error.code !== required) onFault?.(stage, error);
        if (isAllowed && line && (error.code !== 'out-of-bounds' || line.includes(STRAY))) return undefined;
        return { stage, sort: error.code, detail: `${error.message} In: ${line.slice(0, 200)}` };
      }
      if (required) return { stage, sort: 'no fault', detail: `It should fault with ${required}` };
      for (const [field, value] of Object.entries(want)) {
        const detail = difference(kernel[field as keyof typeof kernel], value, program.tolerances?.[field] ?? 0, field);
        if (detail) return { stage, sort: 'wrong value', detail: `After run ${run + 1}, ${detail}` };
      }
    }
    return undefined;
  } finally {
    kernel.dispose();
  }
}

/** Gives the first failure, if any. */
export async function check(
  loaded: Loaded,
  backends: readonly Backend[],
  onFault?: OnFault,
): Promise<Failure | undefined> {
  let expected;
  try {
    expected = expectations(loaded);
  } catch (error) {
    return { stage: 'generator', sort: (error as Error).name, detail: `${error}` };
  }
  const [complaint] = loaded.complaints;
  if (complaint) return { stage: 'compiler', sort: complaint.slice(0, 5), detail: complaint };
  for (const backend of backends) {
    const failure = await checkOn(backend, loaded, expected, onFault);
    if (failure) return failure;
  }
  return undefined;
}
