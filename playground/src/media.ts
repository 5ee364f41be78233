/** The pictures that a live filter is given: of the visitor's own video or image, or else of a moving test card. */

/** Larger pictures are scaled down to this, which is more than the page can show. */
const LONGEST_SIDE = 1280;

interface Media {
  next(): Promise<ImageBitmap>;
  pause?(): void;
  close(): void;
}

let chosen: Media | undefined;
let card: OffscreenCanvasRenderingContext2D | undefined;

function drawCard(seconds: number): OffscreenCanvas {
  const side = 512;
  const context = (card ??= new OffscreenCanvas(side, side).getContext('2d')!);
  const sky = context.createLinearGradient(0, 0, side, side);
  sky.addColorStop(0, '#24357a');
  sky.addColorStop(1, '#7a2a6b');
  context.fillStyle = sky;
  context.fillRect(0, 0, side, side);
  for (let i = 0; i < 14; i++) {
    const [angle, distance] = [2.4 * i + seconds * (0.15 + 0.02 * i), 70 + 12 * i];
    context.fillStyle = `hsl(${40 + 47 * i} 90% 64% / 0.85)`;
    context.beginPath();
    context.arc(
      side / 2 + distance * Math.cos(angle),
      side / 2 + distance * Math.sin(angle),
      26 + ((i * 19) % 42),
      0,
      7,
    );
    context.fill();
  }
  Object.assign(context, { fillStyle: '#fff', font: 'bold 92px system-ui, sans-serif', textAlign: 'center' });
  context.fillText('runwide', side / 2, side / 2 + 30);
  return context.canvas;
}

function scaled(source: ImageBitmapSource, width: number, height: number): Promise<ImageBitmap> {
  const scale = LONGEST_SIDE / Math.max(width, height);
  if (scale >= 1) return createImageBitmap(source);
  const [resizeWidth, resizeHeight] = [width, height].map((side) => Math.max(1, Math.round(side * scale)));
  return createImageBitmap(source, { resizeWidth, resizeHeight, resizeQuality: 'medium' });
}

async function openImage(src: string): Promise<Media> {
  const image = Object.assign(new Image(), { src });
  await image.decode();
  const bitmap = await scaled(image, image.naturalWidth, image.naturalHeight);
  URL.revokeObjectURL(src);
  return { next: () => createImageBitmap(bitmap), close: () => bitmap.close() };
}

async function openVideo(src: string): Promise<Media> {
  const video = Object.assign(document.createElement('video'), { src, muted: true, loop: true, playsInline: true });
  await new Promise((resolve, reject) => Object.assign(video, { onloadeddata: resolve, onerror: reject }));
  if (video.videoWidth === 0) throw new Error('It has only sound.');
  // Until it has played, a video that is out of sight has no frame to give.
  await Promise.all([video.play(), new Promise((resolve) => video.requestVideoFrameCallback(resolve))]);
  let last = await scaled(video, video.videoWidth, video.videoHeight);
  return {
    async next() {
      if (video.paused) video.play().catch(() => {});
      // It has no frame while it seeks back to its start.
      if (video.readyState >= video.HAVE_CURRENT_DATA) {
        const next = await scaled(video, video.videoWidth, video.videoHeight);
        last.close();
        last = next;
      }
      return createImageBitmap(last);
    },
    pause: () => video.pause(),
    close() {
      video.pause();
      last.close();
      URL.revokeObjectURL(src);
    },
  };
}

/** It rejects, and keeps the earlier choice, if the browser cannot decode the file. */
export async function chooseMedia(file: File): Promise<void> {
  const url = URL.createObjectURL(file);
  try {
    const media = await (file.type.startsWith('video/') ? openVideo(url) : openImage(url));
    forgetMedia();
    chosen = media;
  } catch {
    URL.revokeObjectURL(url);
    throw new Error(`This browser cannot read ${file.name} as an image or a video.`);
  }
}

export function pauseMedia(): void {
  chosen?.pause?.();
}

export function forgetMedia(): void {
  chosen?.close();
  chosen = undefined;
}

export function nextPicture(): Promise<ImageBitmap> {
  return chosen?.next() ?? createImageBitmap(drawCard(performance.now() / 1000));
}
