import type { Gpu } from '../engines/gpu/device/device.js';

/** The runtime's copy of an array that the user has `put`. Views of the array share it. */
export interface Resident {
  /** Where it lies in the user's buffer. A view starts `view.byteOffset - byteOffset` bytes into it. */
  readonly byteOffset: number;
  readonly byteLength: number;
  /** The host copy, in the CPU threads' heap where there is room. It is current unless `newest` is `device`. */
  readonly host: Uint8Array;
  /** Which copy has the current contents. An engine sets this when it uploads or writes. */
  newest: 'host' | 'device' | 'both';
  /** Attached by the `gpu` engine. The queue brings the contents back before a CPU engine runs. */
  device?: DeviceCopy;
  /** The device's copy is the application's own buffer, which is the current one between tasks. */
  isAdopted?: boolean;
}

export interface DeviceCopy {
  /** Copies the bytes from `offset` on into `target`. Rejects with `device-lost` if they are gone. */
  download(target: Uint8Array, offset: number): Promise<void>;
  /** Overwrites the bytes from `offset` on, in order with the work already submitted. */
  upload(source: Uint8Array, offset: number): Promise<void> | undefined;
  /** Only for contents that have no buffer yet, such as a video's frame: writes them to this one. */
  fill?(gpu: Gpu, buffer: GPUBuffer, offset: number): Promise<void>;
  free(): void;
}
