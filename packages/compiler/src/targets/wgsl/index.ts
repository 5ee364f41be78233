/** The WGSL back end: from a specialised kernel to a module and its layout. It needs no device. */
import type { IrKernel } from '../../ir/nodes.js';
import { withShortCuts } from '../../precision/index.js';
import { schedule } from '../../schedule/index.js';
import type { Scheduled } from '../../schedule/scheduled.js';
import { Context } from './legalise/context.js';
import { legalise } from './legalise/index.js';
import { faultRecords } from '../../../../format/src/contracts/status.js';
import type { CheckInfo, WgslProgram, WgslRequest } from '../../../../format/src/contracts/wgsl.js';
import { withImmediates } from '../../../../format/src/contracts/immediates.js';
import { cooperates } from '../../ir/ids.js';
import { layOut } from './layout.js';
import { printModule } from './print/module.js';
import { layOutScratch } from './scratch.js';

async function withUniformBarriers(kernel: IrKernel): Promise<IrKernel> {
  if (!cooperates(kernel.body)) return kernel;
  const [{ uniformBarriers }, { checkVotes }] = await Promise.all([
    import('../../schedule/barriers/uniform.js'),
    import('./legalise/faults.js'),
  ]);
  return checkVotes(uniformBarriers(kernel));
}

export async function compileWgsl(
  specialised: IrKernel,
  request: WgslRequest,
  pause?: () => Promise<void>,
): Promise<WgslProgram> {
  const prepared = await withUniformBarriers(await withShortCuts(specialised, 'wgsl'));
  await pause?.();
  const scheduled = await schedule(prepared, request);
  await pause?.();
  const stages = [scheduled, ...(scheduled.followers ?? [])];
  const scratch = layOutScratch(stages.map(({ kernel }) => kernel));
  const [first, ...followers] = await emitStages(stages, request, scratch.offsets, []);
  return { ...first, ...(followers.length > 0 && { followers }), ...(scratch.size && { scratch: scratch.size }) };
}

/** All write fault records of one size, so they are emitted again if a later one has a longer check than the first. */
async function emitStages(
  stages: readonly Scheduled[],
  request: WgslRequest,
  scratchOffsets: Context['scratchOffsets'],
  checks: CheckInfo[],
): Promise<WgslProgram[]> {
  const programs = [];
  const sizes = new Set<number>();
  for (const stage of stages) {
    programs.push(await emit(stage, new Context(request, scratchOffsets, checks)));
    if (checks.length > 0) sizes.add(faultRecords(checks).words);
  }
  return sizes.size > 1 ? emitStages(stages, request, scratchOffsets, checks) : programs;
}

async function emit(stage: Scheduled, context: Context): Promise<WgslProgram> {
  const { kernel, workgroupSize, tiling, notes, alternatives } = stage;
  const body = await legalise(stage, context);
  const contents = layOut(body, context);
  const code = printModule(kernel.name, body, workgroupSize, contents);
  return withImmediates(
    { code, layout: contents.layout, workgroupSize, tiling, notes, alternatives },
    // Immediates cannot hold an array.
    contents.computedWords > 0 ? 0 : context.request.immediateBytes,
  );
}
