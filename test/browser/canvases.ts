/** For code in the page: makes pictures, and reads what a canvas shows. */

/** Opaque, and different in every row, column and channel. */
export function pattern(width: number, height: number, seed = 0) {
  return new Uint8ClampedArray(4 * width * height).map((_, i) =>
    i % 4 === 3 ? 255 : (i * 37 + (i >> 7) + seed) & 255,
  );
}

export function canvasOf(data: Uint8ClampedArray, width: number, canvas = document.createElement('canvas')) {
  Object.assign(canvas, { width, height: data.length / 4 / width });
  canvas.getContext('2d')!.putImageData(new ImageData(data.slice(), width), 0, 0);
  return canvas;
}

export function newCanvas() {
  return document.body.appendChild(document.createElement('canvas'));
}

export function shownOn(source: HTMLCanvasElement | OffscreenCanvas | ImageBitmap) {
  const context = new OffscreenCanvas(source.width, source.height).getContext('2d', { willReadFrequently: true })!;
  context.drawImage(source, 0, 0);
  return context.getImageData(0, 0, source.width, source.height).data;
}

/** The largest difference between two bytes. */
export function distance(a: ArrayLike<number>, b: ArrayLike<number>) {
  if (a.length !== b.length) return 256;
  return Array.from(a).reduce((most, byte, i) => Math.max(most, Math.abs(byte - b[i])), 0);
}

export const nextFrame = () => new Promise(requestAnimationFrame);

/** A playing video, 64 × 48, whose left half is red and whose right half is blue. */
export async function twoColourVideo() {
  const canvas = Object.assign(document.createElement('canvas'), { width: 64, height: 48 });
  const context = canvas.getContext('2d')!;
  const timer = setInterval(() => {
    for (const [half, colour] of ['#f00', '#00f'].entries()) {
      context.fillStyle = colour;
      context.fillRect(32 * half, 0, 32, 48);
    }
  }, 30);
  const video = Object.assign(document.createElement('video'), { muted: true, srcObject: canvas.captureStream() });
  await document.body.appendChild(video).play();
  return { video, stop: () => (clearInterval(timer), video.remove()) };
}

/** The strongest channel at a pixel's place in its row, as `r`, `g` or `b`. */
export function hueAt(pixels: Uint8ClampedArray, x: number) {
  const channels = [...pixels.subarray(4 * x, 4 * x + 3)];
  return Math.max(...channels) < 200 ? 'dark' : 'rgb'[channels.indexOf(Math.max(...channels))];
}

/** The bytes of a short video of one colour, 96 × 64. It uses nothing outside itself, so `page.evaluate` can run it. */
export async function recordWebm(fillStyle: string) {
  const canvas = Object.assign(document.createElement('canvas'), { width: 96, height: 64 });
  const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: 'video/webm' });
  const context = Object.assign(canvas.getContext('2d')!, { fillStyle });
  const timer = setInterval(() => context.fillRect(0, 0, 96, 64), 30);
  const parts: Blob[] = [];
  recorder.start(200);
  await new Promise<void>((resolve) => {
    recorder.ondataavailable = ({ data }) => data.size > 0 && parts.push(data) === 3 && recorder.stop();
    recorder.onstop = () => resolve();
  });
  clearInterval(timer);
  return [...new Uint8Array(await new Blob(parts).arrayBuffer())];
}
