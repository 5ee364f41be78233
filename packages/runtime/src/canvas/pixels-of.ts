import type { DevicePlace } from '../engines/gpu/interop.js';
import { KernelError } from '../errors.js';
import { loadedInterop, type HostType } from '../memory/interop.js';
import type { ResidentArray } from '../memory/registry.js';
import { overwrite, put } from '../memory/residency.js';
import { markRewritten, submit } from '../queue/queue.js';
import { PendingPicture } from './pending-picture.js';
import { checkPixels, residentOf, sizeText, type Pixels } from './pixels.js';
import { snapshotOf, type Snapshot } from './snapshot.js';
import { isTexture, snapshotOfTexture } from './texture-snapshot.js';

/** The array's place on the GPU, if that is where the next picture belongs. */
function placeToWrite(resident: ResidentArray, isWhole: boolean): DevicePlace | undefined {
  const interop = loadedInterop();
  // Had the CPU read the last picture, the host's copy would be current.
  if (resident.newest === 'device') return interop?.currentPlace(resident);
  return isWhole ? interop?.pinnedPlace(resident) : interop?.currentPlace(resident);
}

async function store(snapshot: Snapshot, pixels: Pixels, resident: ResidentArray): Promise<void> {
  const { data, width, height } = pixels;
  let isKept = false;
  try {
    if (snapshot.width !== width || snapshot.height !== height) {
      const sizes = `The source has ${sizeText(snapshot)} pixels, and \`into\` has ${sizeText(pixels)}.`;
      throw new KernelError('bad-field', `pixelsOf() does not scale. ${sizes}`);
    }
    const offset = data.byteOffset - resident.byteOffset;
    const [isWhole, isOnWords] = [data.length === resident.byteLength, data.byteOffset % 4 === 0];
    const place = isOnWords && placeToWrite(resident, isWhole);
    if (place) {
      await snapshot.copyTo(place.gpu, place.buffer, place.offset + offset);
      resident.newest = 'device';
    } else if (isWhole && isOnWords) {
      resident.device?.free();
      resident.device = new PendingPicture(resident, snapshot);
      resident.newest = 'device';
      isKept = true;
    } else {
      await overwrite(resident, await snapshot.read(), offset);
    }
    markRewritten(data);
  } finally {
    if (!isKept) snapshot.close();
  }
}

function queueStore(snapshot: Snapshot | Promise<Snapshot>, pixels: Pixels): Promise<void> {
  const resident = residentOf(pixels) ?? residentOf({ ...pixels, data: put(pixels.data) })!;
  resident.diverged = true;
  return submit({
    run: async () => store(await snapshot, pixels, resident),
    writes: () => [pixels.data],
    residents: () => [[resident, true]],
  });
}

/**
 * The pixels that a source shows now, as a resident array. They go straight to the processor whose kernel reads them.
 * With `into`, which must have the source's size, it takes effect in call order and allocates nothing.
 */
export async function pixelsOf(
  source: CanvasImageSource | HostType<'GPUTexture', never>,
  into?: Pixels,
): Promise<Pixels> {
  const target = into === undefined ? undefined : checkPixels('pixelsOf', into);
  const taking = isTexture(source) ? snapshotOfTexture(source) : snapshotOf(source);
  if (target) {
    // It may fail before the task's turn, which reports it.
    taking.catch(() => {});
    await queueStore(taking, target);
    return into!;
  }
  const snapshot = await taking;
  const { width, height } = snapshot;
  const pixels = { data: new Uint8ClampedArray(4 * width * height), width, height };
  await queueStore(snapshot, pixels);
  return pixels;
}
