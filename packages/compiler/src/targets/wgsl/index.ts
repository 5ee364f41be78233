/** The WGSL back end: from a specialised kernel to a module and its layout. It needs no device. */
import type { IrKernel } from '../../ir/nodes.js';
import { withShortCuts } from '../../precision/index.js';
import { schedule } from '../../schedule/index.js';

import { Context } from './legalise/context.js';
import { cooperates } from './legalise/control.js';
import { legalise } from './legalise/index.js';
import type { WgslProgram, WgslRequest } from '../../../../format/src/contracts/wgsl.js';
import { withImmediates } from '../../../../format/src/contracts/immediates.js';
import { layOut } from './layout.js';
import { printModule } from './print/module.js';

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
  const { kernel, workgroupSize, tiling, notes, alternatives } = scheduled;
  const context = new Context(request);
  const body = await legalise(kernel, context);
  const contents = layOut(body, context);
  const code = printModule(kernel.name, body, workgroupSize, contents);
  return withImmediates(
    { code, layout: contents.layout, workgroupSize, tiling, notes, alternatives },
    // Immediates cannot hold an array.
    contents.computedWords > 0 ? 0 : request.immediateBytes,
  );
}
