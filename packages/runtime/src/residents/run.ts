/** Runs a call on an engine, and keeps track of which copy of each resident array is current. */
import { checkCanContinue, type RuntimeCall } from '../call/call.js';
import type { Engine } from '../engines/engine.js';
import { bringToHost, namingLostData } from '../memory/transfer.js';
import { residentsUsed, residentsWritten } from './of-call.js';

async function runOnGpu(engine: Engine, call: RuntimeCall): Promise<void> {
  const deviceOnly = residentsUsed(call).filter((resident) => resident.newest === 'device');
  try {
    await engine.run(call);
  } catch (error) {
    // A streamed call has brought its arrays to the host.
    throw namingLostData(
      error,
      deviceOnly.filter(({ newest }) => newest === 'device'),
    );
  }
}

function runOnCpu(engine: Engine, call: RuntimeCall): Promise<void> | undefined {
  for (const resident of residentsWritten(call)) resident.newest = 'host';
  return engine.run(call);
}

/** Gives no promise if it has finished. */
export function runWithResidents(engine: Engine, call: RuntimeCall): Promise<void> | undefined {
  const residents = residentsUsed(call);
  if (residents.length === 0) return engine.run(call);
  if (engine.name === 'gpu') return runOnGpu(engine, call);
  const arriving = bringToHost(residents, call.profile);
  return arriving ? arriving.then(() => (checkCanContinue(call), runOnCpu(engine, call))) : runOnCpu(engine, call);
}
