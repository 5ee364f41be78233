/** A recursive kernel that states no depth. If it outgrows its stack, it starts again as plain JavaScript. */
import { TOO_DEEP } from '../../../format/src/contracts/values.js';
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
    if (!(error instanceof KernelError) || !error.message.includes(TOO_DEEP)) return plainly(error);
    for (const output of outputs) output.restore();
    const sentence = `Its recursion at ${error.file}:${error.line} outgrew the default stack. Give it a \`recursionDepth\`.`;
    return plainly(new Refusal(name, sentence)).catch((second: unknown) => {
      throw isStackOverflow(second) ? error : second;
    });
  }
}
