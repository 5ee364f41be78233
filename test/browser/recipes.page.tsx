/** What recipes.test.ts runs in the page. The imports from `./recipes/` are the snippets of the docs. */
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { get, Kernel, put, useDevice, type Backend, type RangeLike } from 'runwide';
import { StorageBufferAttribute, WebGPURenderer } from 'three/webgpu';
import { canvasOf, distance, hueAt, newCanvas, nextFrame, pattern, shownOn, twoColourVideo } from './canvases.js';
import { createParticles } from './particles.js';
import { arrayOf } from './recipes/arrayOf.js';
import { frame } from './recipes/frame.js';
import { mirrorVideo } from './recipes/mirrorVideo.js';
import { negativeOf } from './recipes/negativeOf.js';
import { Pattern } from './recipes/Pattern.js';

const { execute } = Kernel.prototype;
let calls = 0;

/** `auto` leaves a software adapter alone, so the recipes' calls are sent there by name. */
export function useBackend(backend: Backend) {
  Kernel.prototype.execute = function (range: RangeLike, options) {
    calls++;
    return execute.call(this, range, { backend, ...options });
  };
}

async function until(holds: () => unknown) {
  while (!holds()) await nextFrame();
}

export async function mirroredHues() {
  const { video, stop } = await twoColourVideo();
  const [canvas, controller, last] = [newCanvas(), new AbortController(), calls + 3];
  const mirroring = mirrorVideo(video, canvas, controller.signal);
  await Promise.race([mirroring, until(() => calls > last)]);
  controller.abort();
  await mirroring;
  stop();
  return [8, 56].map((x) => hueAt(shownOn(canvas), x));
}

export async function negativeDistance() {
  const data = pattern(30, 20);
  const file = await new Promise<Blob>((resolve) => canvasOf(data, 30).toBlob((blob) => resolve(blob!)));
  const want = data.map((byte, i) => (i % 4 === 3 ? byte : 255 - byte));
  return distance(shownOn(await createImageBitmap(await negativeOf(file))), want);
}

export async function underStrictMode() {
  const host = document.body.appendChild(document.createElement('div'));
  const root = createRoot(host);
  const sides = [];
  for (const [side, blue] of [
    [16, 10],
    [16, 200],
    [40, 90],
  ]) {
    root.render(
      <StrictMode>
        <Pattern side={side} blue={blue} />
      </StrictMode>,
    );
    await until(() => host.firstChild && shownOn(host.firstChild as HTMLCanvasElement)[2] === blue);
    const canvas = host.firstChild as HTMLCanvasElement;
    const [red] = shownOn(canvas);
    await until(() => shownOn(canvas)[0] !== red && canvas.width === side);
    sides.push(canvas.height);
  }
  root.unmount();
  const before = calls;
  for (let i = 0; i < 5; i++) await nextFrame();
  return { sides, callsAfterUnmount: calls - before };
}

export async function inWorker() {
  const canvas = Object.assign(newCanvas(), { width: 20, height: 10 });
  const offscreen = canvas.transferControlToOffscreen();
  const worker = new Worker('/recipes/worker.js', { type: 'module' });
  worker.postMessage(offscreen, [offscreen]);
  await new Promise((resolve, reject) => Object.assign(worker, { onmessage: resolve, onerror: reject }));
  await until(() => shownOn(canvas)[3] > 0);
  const last = [...shownOn(canvas).subarray(-4)];
  worker.terminate();
  return last;
}

/** Moves a point one pixel to the right, on a canvas 16 wide. */
class Step extends Kernel {
  constructor(readonly positions: Float32Array) {
    super();
  }

  run() {
    this.positions[4 * this.getGlobalId()] += 0.125;
  }
}

/** The column in which the point is seen after each frame. */
export async function columnsDrawn() {
  const device = await (await navigator.gpu.requestAdapter())!.requestDevice();
  await useDevice(device);
  const canvas = Object.assign(newCanvas(), { width: 16, height: 1 });
  const [context, format] = [canvas.getContext('webgpu')!, navigator.gpu.getPreferredCanvasFormat()];
  context.configure({ device, format });
  const module = device.createShaderModule({
    code: `@vertex fn place(@location(0) at: vec4f) -> @builtin(position) vec4f { return at; }
      @fragment fn shade() -> @location(0) vec4f { return vec4f(1); }`,
  });
  const pipeline = device.createRenderPipeline({
    layout: 'auto',
    vertex: {
      module,
      buffers: [{ arrayStride: 16, attributes: [{ shaderLocation: 0, offset: 0, format: 'float32x4' }] }],
    },
    fragment: { module, targets: [{ format }] },
    primitive: { topology: 'point-list' },
  });
  const step = new Step(put(Float32Array.of(-0.9375, 0, 0, 1)));
  const columns = [];
  // The canvas can be read only in the task that has drawn on it.
  let shown = new Uint8ClampedArray();
  context.getCurrentTexture = () => {
    queueMicrotask(() => (shown = shownOn(canvas)));
    return GPUCanvasContext.prototype.getCurrentTexture.call(context);
  };
  for (const backend of ['gpu', 'gpu', 'gpu', 'js', 'js', 'gpu'] as const) {
    useBackend(backend);
    await nextFrame();
    await frame(step, step.positions, context, pipeline);
    columns.push(shown.findIndex((byte, i) => i % 4 === 0 && byte === 255) / 4);
  }
  return columns;
}

export async function adoptedAttribute() {
  const attribute = new StorageBufferAttribute(Float32Array.of(1, 2, 3, 4), 4);
  const renderer = new WebGPURenderer();
  await new Step(await arrayOf(renderer, attribute)).execute(1);
  return [...new Float32Array(await renderer.getArrayBufferAsync(attribute))];
}

export async function particles() {
  const canvas = newCanvas();
  canvas.style.cssText = 'width: 96px; height: 96px';
  const { frame, positions, dispose } = await createParticles(canvas, 5000);
  const first = (await get(positions)).slice();
  const [pictures, copies] = [[] as Uint8ClampedArray[], [] as unknown[]];
  for (let i = 0; i < 4; i++) {
    await nextFrame();
    copies.push(...(await frame()).profile.filter(({ bytes }) => bytes));
    pictures.push(shownOn(canvas));
  }
  const haveMoved = distance(await get(positions), first) > 0;
  dispose();
  return { copies, haveMoved, changes: pictures.slice(1).map((picture, i) => distance(picture, pictures[i]) > 0) };
}
