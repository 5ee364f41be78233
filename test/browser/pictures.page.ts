/** What pictures.test.ts runs in the page. */
import { alloc, get, gpuBufferOf, Kernel, put, release, useDevice, type Backend } from 'runwide';
import { draw, pixelsOf, type Pixels } from 'runwide/canvas';
import {
  canvasOf,
  distance,
  hueAt,
  newCanvas,
  nextFrame,
  pattern,
  recordWebm,
  shownOn,
  twoColourVideo,
} from './canvases.js';

/** Moves each colour to the next channel. */
class Rotate extends Kernel {
  constructor(
    readonly from: Pixels,
    readonly to: Pixels,
  ) {
    super();
  }

  run() {
    const at = 4 * this.getGlobalId();
    for (let c = 0; c < 3; c++) this.to.data[at + ((c + 1) % 3)] = this.from.data[at + c];
    this.to.data[at + 3] = this.from.data[at + 3];
  }

  apply(backend: Backend) {
    return this.execute(this.from.width * this.from.height, { backend });
  }
}

const rotated = (data: Uint8ClampedArray) => data.map((_, i) => data[i + [2, -1, -1, 0][i % 4]]);
const blank = (width: number, height: number) => ({
  data: put(new Uint8ClampedArray(4 * width * height)),
  width,
  height,
});

/** Every way by which pixels pass between the page's memory and a picture or the GPU. Status words and zeros do not count. */
async function hostVisitsDuring(work: () => Promise<void>) {
  const visits = new Set<string>();
  const isLarge = (bytes: number) => bytes > 1024;
  const spies: [{ prototype: object } | undefined, string, (...args: never[]) => boolean][] = [
    ...[CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D].flatMap((type) =>
      ['getImageData', 'putImageData'].map((name): (typeof spies)[0] => [type, name, () => true]),
    ),
    [
      globalThis.GPUBuffer,
      'getMappedRange',
      function (this: GPUBuffer) {
        return isLarge(this.size);
      },
    ],
    [
      globalThis.GPUQueue,
      'writeBuffer',
      (_, __, data, from = 0, size = data.length) => isLarge(data.slice(from, from + size).filter(Boolean).length),
    ],
  ];
  const undo = spies.map(([type, name, counts]) => {
    const real = type?.prototype[name];
    if (!type) return () => {};
    type.prototype[name] = function (...args: unknown[]) {
      if (counts.apply(this, args)) visits.add(name);
      return real.apply(this, args);
    };
    return () => (type.prototype[name] = real);
  });
  await work().finally(() => undo.forEach((each) => each()));
  return [...visits].sort();
}

export async function filterVideo(backend: Backend, isDirect: boolean) {
  const { video, stop } = await twoColourVideo();
  const [before, after] = [newCanvas(), newCanvas()];
  if (isDirect) after.getContext('webgpu');
  const visits = await hostVisitsDuring(async () => {
    const rotate = new Rotate(await pixelsOf(video), blank(64, 48));
    for (let frame = 0; frame < 3; frame++) {
      await nextFrame();
      await Promise.all([draw(before, rotate.from), rotate.apply(backend), draw(after, rotate.to)]);
      await pixelsOf(video, rotate.from);
    }
    await draw(after, rotate.to);
  });
  stop();
  return { visits, hues: [after, before].flatMap((canvas) => [8, 56].map((x) => hueAt(shownOn(canvas), x))) };
}

export async function hueOfUnplayedVideo() {
  const file = new Blob([Uint8Array.from(await recordWebm('#00f'))]);
  const video = Object.assign(document.createElement('video'), { src: URL.createObjectURL(file) });
  await new Promise((resolve) => (video.onloadeddata = resolve));
  return hueAt(await get((await pixelsOf(video)).data), 0);
}

async function sourcesOf(data: Uint8ClampedArray, width: number) {
  const canvas = canvasOf(data, width);
  const offscreen = new OffscreenCanvas(width, canvas.height);
  offscreen.getContext('2d')!.drawImage(canvas, 0, 0);
  const bitmap = await createImageBitmap(canvas);
  const frame = new VideoFrame(canvas, { timestamp: 0 });
  // It has not loaded yet.
  const image = Object.assign(new Image(), { src: URL.createObjectURL(await offscreen.convertToBlob()) });
  return { image, canvas, offscreen, bitmap, frame };
}

/** The sources whose bytes do not come through a kernel, `get` and `draw` exactly. */
export async function wrongSources(backend: Backend, width: number, height: number) {
  const data = pattern(width, height);
  const sources = await sourcesOf(data, width);
  const wrong = [];
  for (const [name, source] of Object.entries(sources)) {
    const rotate = new Rotate(await pixelsOf(source), blank(width, height));
    const canvas = name === 'offscreen' ? new OffscreenCanvas(1, 1) : newCanvas();
    await Promise.all([rotate.apply(backend), draw(canvas, rotate.to)]);
    if (distance(shownOn(canvas), rotated(data)) + distance(await get(rotate.from.data), data) > 0) wrong.push(name);
  }
  sources.frame.close();
  return wrong;
}

/** Nothing is awaited until the end, while the source is drawn over and the processor changes. */
export async function wrongFrames(backends: Backend[], skip: number) {
  const [width, height] = [37, 29];
  const bytes = 4 * width * height;
  const viewOf = () => ({ data: put(new Uint8ClampedArray(skip + bytes).fill(7)).subarray(skip), width, height });
  const rotate = new Rotate(viewOf(), viewOf());
  const [source, reused] = [document.createElement('canvas'), newCanvas()];
  const canvases = backends.map(newCanvas);
  const calls = backends.flatMap((backend, i) => [
    pixelsOf(canvasOf(pattern(width, height, i), width, source), rotate.from),
    rotate.apply(backend),
    draw(canvases[i], rotate.to),
    draw(reused, rotate.to),
  ]);
  await Promise.all(calls);
  const wrong: unknown[] = [...canvases, reused].flatMap((canvas, i) =>
    distance(shownOn(canvas), rotated(pattern(width, height, Math.min(i, backends.length - 1)))) > 0 ? i : [],
  );
  const lead = await get(new Uint8ClampedArray(rotate.from.data.buffer, 0, skip));
  return lead.every((byte) => byte === 7) ? wrong : [...wrong, 'the bytes before the view'];
}

export async function drawPlain(backend: Backend) {
  const data = pattern(20, 9);
  const to = { data: alloc(Uint8ClampedArray, data.length), width: 20, height: 9 };
  const canvases = [newCanvas(), newCanvas()];
  if (backend === 'gpu') canvases[1].getContext('webgpu');
  void new Rotate({ ...to, data }, to).apply(backend);
  await Promise.all(canvases.map((canvas) => draw(canvas, to)));
  const isShared = !(to.data.buffer instanceof ArrayBuffer);
  release(to.data);
  return { isShared, distances: canvases.map((canvas) => distance(shownOn(canvas), rotated(data))) };
}

/** A translucent picture replaces what the canvas showed, whatever state its context is in. */
export async function translucentDistance(backend: Backend) {
  const data = pattern(16, 16).map((byte, i) => (i % 4 === 3 ? 128 : byte));
  const rotate = new Rotate(await pixelsOf(canvasOf(data, 16)), blank(16, 16));
  const canvases = [newCanvas(), canvasOf(pattern(16, 16, 9), 16)];
  Object.assign(canvases[1].getContext('2d')!, { globalAlpha: 0.1 }).translate(3, 3);
  await rotate.apply(backend);
  await Promise.all(canvases.map((canvas) => draw(canvas, rotate.to)));
  return Math.max(...canvases.map((canvas) => distance(shownOn(canvas), rotated(data))));
}

export async function putOverPicture() {
  const data = pattern(8, 8);
  const pixels = await pixelsOf(canvasOf(data, 8));
  put(pixels.data.subarray(4, 7).fill(1));
  return distance(await get(pixels.data), data.fill(1, 4, 7));
}

export async function refusals() {
  const loaded = async (src: string) => {
    const image = Object.assign(new Image(), { src });
    return image.decode().then(() => image);
  };
  const taken = newCanvas();
  taken.getContext('bitmaprenderer');
  const transferred = newCanvas();
  transferred.transferControlToOffscreen();
  const closed = await createImageBitmap(canvasOf(pattern(2, 2), 2));
  closed.close();
  const attempts: Record<string, () => Promise<unknown>> = {
    text: () => pixelsOf('photo.png' as never),
    video: () => pixelsOf(document.createElement('video')),
    closed: () => pixelsOf(closed),
    foreign: async () => pixelsOf(await loaded(`http://localhost:${location.port}/dot.svg`)),
    size: () => pixelsOf(canvasOf(pattern(3, 2), 3), blank(2, 3)),
    length: () => draw(newCanvas(), { ...blank(2, 2), width: 3 }),
    floats: () => draw(newCanvas(), { data: new Float32Array(4) as never, width: 1, height: 1 }),
    context: () => draw(newCanvas().getContext('2d') as never, blank(1, 1)),
    taken: () => draw(taken, blank(1, 1)),
    transferred: () => draw(transferred, blank(1, 1)),
  };
  const messages: Record<string, string> = {};
  for (const [name, attempt] of Object.entries(attempts)) {
    messages[name] = await attempt().then(String, (error) => `${error.code}: ${error.message}`);
  }
  return { messages, ownSvg: [...(await get((await pixelsOf(await loaded('/dot.svg'))).data))] };
}

async function ownDevice() {
  const device = await (await navigator.gpu.requestAdapter())!.requestDevice();
  await useDevice(device);
  return device;
}

export async function wrongTextures() {
  const device = await ownDevice();
  const [width, height, data] = [21, 5, pattern(21, 5)];
  const { COPY_DST, COPY_SRC, TEXTURE_BINDING } = GPUTextureUsage;
  const bgra = data.map((_, i) => data[i + [2, 0, -2, 0][i % 4]]);
  const cases: [GPUTextureFormat, number, Uint8ClampedArray | Float32Array, Backend][] = [
    ['rgba8unorm', TEXTURE_BINDING, data, 'gpu'],
    ['rgba8unorm-srgb', TEXTURE_BINDING, data, 'js'],
    ['bgra8unorm', COPY_SRC, bgra, 'gpu'],
    ['rgba32float', TEXTURE_BINDING, Float32Array.from(data, (byte) => byte / 255), 'gpu'],
  ];
  const wrong = [];
  for (const [format, usage, contents, backend] of cases) {
    const texture = device.createTexture({ size: [width, height], format, usage: usage | COPY_DST });
    device.queue.writeTexture({ texture }, contents, { bytesPerRow: contents.byteLength / height }, [width, height]);
    const taking = pixelsOf(texture);
    texture.destroy();
    const rotate = new Rotate(await taking, blank(width, height));
    await rotate.apply(backend);
    if (distance(await get(rotate.to.data), rotated(data)) > 0) wrong.push(format);
  }
  return wrong;
}

/** A renderer's buffer holds each new picture, and a canvas outlives the device that it was first drawn with. */
export async function acrossDevices() {
  const rotate = new Rotate(await pixelsOf(canvasOf(pattern(40, 40), 40)), blank(40, 40));
  const canvas = newCanvas();
  canvas.getContext('webgpu');
  const first = await gpuBufferOf(rotate.from.data);
  await Promise.all([rotate.apply('gpu'), draw(canvas, rotate.to), rotate.apply('js')]);
  await pixelsOf(canvasOf(pattern(40, 40, 1), 40), rotate.from);
  const keepsBuffer = (await gpuBufferOf(rotate.from.data)).buffer === first.buffer;
  await ownDevice();
  first.device.destroy();
  await rotate.apply('js');
  await draw(canvas, rotate.to);
  return { keepsBuffer, distance: distance(shownOn(canvas), rotated(pattern(40, 40, 1))) };
}
