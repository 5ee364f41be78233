import { classOf, describe } from '../describe.js';
import type { DevicePlace } from '../engines/gpu/interop.js';
import { KernelError } from '../errors.js';
import { loadedInterop, loadInterop } from '../memory/interop.js';
import type { ResidentArray } from '../memory/registry.js';
import { bringToHost } from '../memory/transfer.js';
import { submit } from '../queue/queue.js';
import { hostView } from '../residents/host-view.js';
import { PendingPicture } from './pending-picture.js';
import { checkPixels, residentOf, type Pixels, type Size } from './pixels.js';
import { present } from './present.js';
import { BUFFER, checked } from './webgpu.js';

type Canvas = HTMLCanvasElement | OffscreenCanvas;
type Context2d = OffscreenCanvasRenderingContext2D;

/** Carries pictures from a buffer to a 2D context, which takes them as a texture. */
let relay: GPUCanvasContext | undefined;
/** An `ImageData` cannot lie in shared memory, so pixels are copied to this one. */
let image: ImageData | undefined;

/** Setting a side clears the canvas and its context's state, even to the same value. */
function resize(canvas: Canvas, { width, height }: Size): void {
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
}

/**
 * A canvas keeps its first kind of context, and only a 2D one can still be read once it has been shown. So a new canvas
 * gets that wherever the work runs.
 */
function contextOf(canvas: Canvas): Context2d | GPUCanvasContext {
  let cause: unknown;
  try {
    const context = (canvas as OffscreenCanvas).getContext('2d') ?? canvas.getContext('webgpu');
    if (context) return context;
  } catch (error) {
    cause = error;
  }
  const problem = cause ? 'whose control has been transferred' : 'whose context is neither "2d" nor "webgpu"';
  throw new KernelError('bad-field', `draw() was given a canvas ${problem}.`, { cause });
}

/** As `putImageData` does, it ignores the transform and the effects that the application has set. */
function replaceWith(context: Context2d, source: CanvasImageSource): void {
  context.save();
  context.resetTransform();
  Object.assign(context, { globalCompositeOperation: 'copy', globalAlpha: 1, filter: 'none', shadowColor: '#0000' });
  context.drawImage(source, 0, 0);
  context.restore();
}

function drawFromDevice(canvas: Canvas, place: DevicePlace, size: Size): Promise<void> | undefined {
  const context = contextOf(canvas);
  resize(canvas, size);
  // The caller can read such a canvas only until its task ends, so nothing is awaited.
  if ('configure' in context) return void present(context, place, size);
  return checked(place.gpu, () => {
    relay ??= new OffscreenCanvas(size.width, size.height).getContext('webgpu')!;
    resize(relay.canvas, size);
    present(relay, place, size);
    replaceWith(context, relay.canvas);
  });
}

function drawFromHost(context: Context2d, { data, width, height }: Pixels): void {
  if (image?.width !== width || image.height !== height) image = new ImageData(width, height);
  image.data.set(data);
  context.putImageData(image, 0, 0);
}

async function uploadAndDraw(canvas: Canvas, pixels: Pixels): Promise<void> {
  const interop = await loadInterop();
  const gpu = await interop.openGpu();
  const { buffer: memory, byteOffset, length } = pixels.data;
  const buffer = gpu.device.createBuffer({ size: length, usage: BUFFER.storage | BUFFER.copyTarget });
  interop.writeAtOnce(gpu, { buffer, offset: 0, host: new Uint8Array(memory, byteOffset, length) });
  try {
    await drawFromDevice(canvas, { gpu, buffer, offset: 0 }, pixels);
  } finally {
    buffer.destroy();
  }
}

function within(resident: ResidentArray, place: DevicePlace, { data }: Pixels): DevicePlace {
  return { ...place, offset: place.offset + data.byteOffset - resident.byteOffset };
}

/** For pixels that are not on the GPU. */
async function drawFromElsewhere(canvas: Canvas, pixels: Pixels, resident: ResidentArray | undefined): Promise<void> {
  const context = contextOf(canvas);
  if ('configure' in context) {
    if (!resident) return uploadAndDraw(canvas, pixels);
    resident.isDrawn = true;
    return drawFromDevice(
      canvas,
      within(resident, await (await loadInterop()).bringToDevice(resident), pixels),
      pixels,
    );
  }
  const pending = resident?.newest === 'device' && resident.device instanceof PendingPicture && resident.device;
  const bitmap = pending && pending.snapshot.bitmap;
  const isThatPicture = bitmap && bitmap.width === pixels.width && bitmap.height === pixels.height;
  if (!isThatPicture) await bringToHost([resident]);
  resize(canvas, pixels);
  if (isThatPicture) replaceWith(context, bitmap);
  else drawFromHost(context, { ...pixels, data: hostView(pixels.data, resident) as Uint8ClampedArray });
}

/**
 * Gives a canvas the pixels' size, and shows them as earlier calls leave them. Pixels that are on the GPU stay there.
 * `data` may be a plain array too: leave it alone until the promise resolves.
 */
export async function draw(canvas: HTMLCanvasElement | OffscreenCanvas, pixels: Pixels): Promise<void> {
  if (!['HTMLCanvasElement', 'OffscreenCanvas'].includes(classOf(canvas))) {
    throw new KernelError('bad-field', `draw() takes a canvas, not ${describe(canvas)}.`);
  }
  const shown = checkPixels('draw', pixels);
  const resident = residentOf(shown);
  const placeNow = (): DevicePlace | undefined => resident && loadedInterop()?.currentPlace(resident);
  // The queue need not wait for the device to accept the drawing, but the caller does.
  let accepted: Promise<void> | undefined;
  const run = (): Promise<void> | undefined => {
    const place = placeNow();
    if (!place) return drawFromElsewhere(canvas, shown, resident);
    accepted = drawFromDevice(canvas, within(resident!, place, shown), shown);
    return undefined;
  };
  await submit({
    run,
    canFollowSubmit: () => !!placeNow(),
    reads: () => [shown.data],
    residents: () => (resident ? [[resident, false]] : []),
  });
  await accepted;
}
