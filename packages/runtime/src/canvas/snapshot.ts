/** What a source showed at the call, held by the browser until it is known which processor wants the pixels. */
import { classOf, describe } from '../describe.js';
import type { Gpu } from '../engines/gpu/device/device.js';
import { KernelError } from '../errors.js';
import type { Size } from './pixels.js';
import { unpackBitmap } from './unpack.js';

export interface Snapshot extends Size {
  /** Present if it can be drawn on a 2D context as it is. */
  readonly bitmap?: ImageBitmap;
  read(): Uint8Array | Promise<Uint8Array>;
  /** The offset is a multiple of 4. */
  copyTo(gpu: Gpu, buffer: GPUBuffer, offset: number): Promise<void>;
  close(): void;
}

/** Their pixels lie in host memory, where alpha can stay apart. Asking that of the others would read the GPU back. */
const DECODED = ['HTMLImageElement', 'SVGImageElement', 'ImageBitmap'];
const RENDERED = ['HTMLVideoElement', 'HTMLCanvasElement', 'OffscreenCanvas', 'VideoFrame'];
/** `HTMLMediaElement.HAVE_CURRENT_DATA`. */
const HAS_FRAME = 2;
const [FIRST_FRAME_MS, RETRY_MS] = [5000, 16];

let reader: OffscreenCanvasRenderingContext2D | undefined;

function readBitmap(bitmap: ImageBitmap): Uint8Array {
  const { width, height } = bitmap;
  const context = (reader ??= new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true })!);
  if (context.canvas.width !== width || context.canvas.height !== height) {
    Object.assign(context.canvas, { width, height });
  }
  context.globalCompositeOperation = 'copy';
  context.drawImage(bitmap, 0, 0);
  try {
    return new Uint8Array(context.getImageData(0, 0, width, height).data.buffer);
  } catch (cause) {
    // A picture from another origin has tainted the canvas for good.
    reader = undefined;
    throw unreadable(cause);
  }
}

function unreadable(cause: unknown): KernelError {
  const { name, message } = cause as Error;
  const why =
    name === 'SecurityError'
      ? 'It comes from another origin. Serve it with CORS headers, and set crossOrigin = "anonymous".'
      : message;
  return new KernelError('bad-field', `pixelsOf() cannot read its source. ${why}`, { cause });
}

/** Chromium decodes no frame for a video that is out of sight and has not played, until something asks for one. */
async function firstFrameOf(video: HTMLVideoElement): Promise<ImageBitmap> {
  const deadline = performance.now() + FIRST_FRAME_MS;
  video.requestVideoFrameCallback?.(() => {});
  for (;;) {
    // For a paused video the callback may never come.
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    try {
      return await createImageBitmap(video);
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
  }
}

async function bitmapOf(source: CanvasImageSource): Promise<ImageBitmap> {
  const image = source as HTMLImageElement;
  if (image.complete === false) await image.decode();
  const premultiplyAlpha = DECODED.includes(classOf(source)) ? 'none' : 'default';
  const bitmap = await createImageBitmap(source, { premultiplyAlpha }).catch((error: unknown) => {
    if ((source as HTMLVideoElement).videoWidth > 0) return firstFrameOf(source as HTMLVideoElement);
    throw error;
  });
  // This throws for a picture from another origin, and reads no pixel.
  if (typeof VideoFrame === 'function') new VideoFrame(bitmap, { timestamp: 0 }).close();
  return bitmap;
}

/** Throws or rejects with `bad-field`. */
export function snapshotOf(source: CanvasImageSource): Promise<Snapshot> {
  if (![...DECODED, ...RENDERED].includes(classOf(source))) {
    const sources = 'an image, a video, a canvas, an ImageBitmap, a VideoFrame or a GPUTexture';
    throw new KernelError('bad-field', `pixelsOf() takes ${sources}, not ${describe(source)}.`);
  }
  if ((source as HTMLVideoElement).readyState < HAS_FRAME) {
    throw new KernelError('bad-field', 'pixelsOf() was given a video that has no frame yet. Wait for "loadeddata".');
  }
  return bitmapOf(source).then(
    (bitmap) => ({
      bitmap,
      width: bitmap.width,
      height: bitmap.height,
      read: () => readBitmap(bitmap),
      copyTo: (gpu, buffer, offset) => unpackBitmap(gpu, bitmap, buffer, offset),
      close: () => bitmap.close(),
    }),
    (cause: unknown) => Promise.reject(unreadable(cause)),
  );
}
