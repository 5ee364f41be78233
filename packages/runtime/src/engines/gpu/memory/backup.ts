import { writesInput } from '../../../call/call.js';
import type { Resident } from '../../../memory/resident.js';
import { Backup } from '../../../residents/backup.js';
import type { Call } from '../../engine.js';
import type { Gpu } from '../device/device.js';
import { USAGE, type PooledBuffer } from './buffers.js';
import { bytesFor, copyOn, leadOf } from './copies.js';
import { copyOnDevice, download } from './download.js';
import { attach, isLost } from './residents.js';

/** Also keeps the resident arrays that only the device has, in copies there. They come back to the host. */
export class DeviceBackup extends Backup {
  readonly #copies = new Map<Resident, PooledBuffer>();

  constructor(private readonly gpu: Gpu) {
    super();
  }

  override async take(call: Call): Promise<void> {
    const { gpu } = this;
    await super.take(call);
    for (const [input, resident] of call.residents.entries()) {
      if (resident?.newest !== 'device' || !writesInput(call, input)) continue;
      if (isLost(gpu, resident) || this.#copies.has(resident)) continue;
      // A picture that nothing has read has no buffer yet.
      const copy = copyOn(gpu, resident) ?? (await attach(gpu, resident, false));
      const pooled = await gpu.pool.take(bytesFor(resident), USAGE.storage);
      this.#copies.set(resident, pooled);
      await copyOnDevice(gpu, [copy.whole(), { buffer: pooled.buffer, offset: 0 }, bytesFor(resident)]);
    }
  }

  override async restore(): Promise<void> {
    await super.restore();
    for (const [resident, { buffer }] of this.#copies) {
      await download(this.gpu, [{ buffer, offset: leadOf(resident), host: resident.host }]);
      resident.newest = 'host';
    }
  }

  override free(): void {
    for (const pooled of this.#copies.values()) this.gpu.pool.give(pooled);
  }
}
