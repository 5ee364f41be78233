/** The WGSL back end: from a specialised kernel to a module and its layout. It needs no device. */
import type { IrKernel } from '../../ir/nodes.js';
import { schedule } from '../../passes/gpu/schedule.js';
import { uniformBarriers } from '../../passes/uniform-barriers.js';
import { Context } from '../../passes/wgsl/context.js';
import { checkVotes } from '../../passes/wgsl/faults.js';
import { legalise } from '../../passes/wgsl/legalise.js';
import type { WgslProgram, WgslRequest } from './contract.js';
import { layOut } from './layout.js';
import { printModule } from './module.js';

export async function compileWgsl(specialised: IrKernel, request: WgslRequest): Promise<WgslProgram> {
  const scheduled = await schedule(checkVotes(uniformBarriers(specialised)), request);
  const { kernel, workgroupSize, notes, alternatives } = scheduled;
  const context = new Context(request);
  const body = await legalise(kernel, context);
  const contents = layOut(body, context);
  const code = printModule(kernel.name, body, workgroupSize, contents);
  const workgroups: WgslProgram['workgroups'] = (launch) => scheduled.workgroups(launch);
  return { code, layout: contents.layout, workgroupSize, workgroups, notes, alternatives };
}
