/** A kernel that states no size for its recursion or its lists. If it outgrows the default, it starts again as plain JavaScript. */
import { TOO_DEEP, TOO_LONG } from '../../../format/src/contracts/values.js';
import type { Request } from '../call/call.js';
import { Refusal } from '../call/refusal.js';
import { KernelError } from '../errors.js';
import { outputsOf } from '../explain/outputs.js';
import type { Resident } from '../memory/resident.js';
import type { ResidentArray } from '../memory/registry.js';
import { bringToHost } from '../memory/transfer.js';
import type { Report } from '../types.js';

/** Firefox has its own class for it. */
function isStackOverflow(error: unknown): boolean {
  return error instanceof Error && /call stack size|too much recursion/.test(error.message);
}

/** `plainly` takes any error of the compiled call. */
export async function runAtAnyDepth(
  request: Request,
  residents: readonly (readonly [Resident, isWritten: boolean])[],
  compiled: () => Report | Promise<Report>,
  plainly: (error: unknown) => Promise<Report>,
): Promise<Report> {
  await bringToHost(residents.flatMap(([resident, isWritten]) => (isWritten ? (resident as ResidentArray) : [])));
  // Lists and records only change once a call has succeeded. Typed arrays, also as rows, change as it runs.
  const { name, inputs } = request.descriptor;
  const nested = request.capture.nested.filter(
    ({ input }) => inputs[input].shape === 'rows' && 'elements' in inputs[input],
  );
  const outputs = outputsOf({ ...request, capture: { ...request.capture, nested } });
  try {
    return await compiled();
  } catch (error) {
    if (!(error instanceof KernelError)) return plainly(error);
    const isList = error.message.includes(TOO_LONG);
    if (!isList && !error.message.includes(TOO_DEEP)) return plainly(error);
    for (const output of outputs) output.restore();
    const place = `${error.file}:${error.line}`;
    const sentence = isList
      ? `Its list at ${place} outgrew the default length. Give it a \`listLength\`.`
      : `Its recursion at ${place} outgrew the default stack. Give it a \`recursionDepth\`.`;
    return plainly(new Refusal(name, sentence)).catch((second: unknown) => {
      throw isStackOverflow(second) ? error : second;
    });
  }
}
