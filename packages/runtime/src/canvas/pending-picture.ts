import type { Gpu } from '../engines/gpu/device/device.js';
import type { DeviceCopy, Resident } from '../memory/resident.js';
import type { Snapshot } from './snapshot.js';

/**
 * Stands in for a resident's copy on the device, while its contents are a picture that nothing has read. The first
 * call that needs them takes them straight to its own processor.
 */
export class PendingPicture implements DeviceCopy {
  constructor(
    private readonly resident: Resident,
    readonly snapshot: Snapshot,
  ) {}

  fill(gpu: Gpu, buffer: GPUBuffer, offset: number): Promise<void> {
    return this.snapshot.copyTo(gpu, buffer, offset);
  }

  async download(target: Uint8Array, offset: number): Promise<void> {
    target.set((await this.snapshot.read()).subarray(offset, offset + target.length));
  }

  async upload(source: Uint8Array, offset: number): Promise<void> {
    const { resident } = this;
    if (resident.newest === 'device') await this.download(resident.host, 0);
    resident.host.set(source, offset);
    resident.newest = 'host';
  }

  free(): void {
    this.snapshot.close();
  }
}
