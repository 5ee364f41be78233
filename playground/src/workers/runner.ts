/** Runs the user's program. Each run has a worker of its own, so it starts afresh, and can be stopped at any point. */
import { expose, transfer } from 'comlink';
import type { Backend } from 'runwide';
import { draw, type Pixels } from 'runwide/canvas';
import { callsEnded, currentRecording, queueEnded, startRecording, watchCalls } from './calls.js';
import { redirectConsole } from './console.js';
import { messageOf, watchUncaught } from './errors.js';
import { importCode } from './modules.js';
import type { Message, Notice, Outcome, Prediction } from './protocol.js';

/** Calls that follow the program's end are sent on together, this long after the first. */
const LATE_CALLS_MS = 200;
/** The page ends a program that has failed. Rejections that came before get this long to be reported. */
const LAST_ERRORS_MS = 30;

const post = self.postMessage.bind(self);
const notify = (notice: Notice): void => post(notice);

const canvas = new OffscreenCanvas(1, 1);
let drawFrame: ((picture?: ImageBitmap) => unknown) | undefined;
let isRacing = false;
let isBetweenSteps = false;
let lateTimer: ReturnType<typeof setTimeout> | undefined;
/** In a race, an error that nobody awaited spoils the time. */
let uncaught: Message | undefined;

redirectConsole((message) => notify({ message }));
watchUncaught((message) => {
  uncaught ??= message;
  notify({ message });
});

function noteLateCall(): void {
  if (!isBetweenSteps || drawFrame) return;
  lateTimer ??= setTimeout(() => {
    lateTimer = undefined;
    notify({ work: currentRecording().work });
  }, LATE_CALLS_MS);
}

/** A default export gives `{ width, height, pixels }`, or `data` in place of `pixels`. Other results are no pictures. */
function pixelsIn(result: unknown): Pixels | undefined {
  const {
    width = 0,
    height = 0,
    pixels,
    data = pixels,
  } = Object(result) as Partial<Pixels & { pixels: Pixels['data'] }>;
  if (!data && !width) return undefined;
  if (!(width > 0 && height > 0) || data?.length !== 4 * width * height) {
    throw new Error('The default export must give { width, height, pixels }, with four bytes for each pixel.');
  }
  return { width, height, data: data instanceof Uint8ClampedArray ? data : new Uint8ClampedArray(data) };
}

/** Runs one part of the program. The part gives whether it has drawn on the canvas. */
async function step(part: () => Promise<boolean>): Promise<Outcome> {
  const recording = startRecording();
  isBetweenSteps = false;
  let picture, failure;
  try {
    const hasDrawn = await part();
    if (hasDrawn && !isRacing) picture = await createImageBitmap(canvas);
    await (drawFrame ? queueEnded() : callsEnded());
  } catch (error) {
    failure = messageOf(error);
    await new Promise((resolve) => setTimeout(resolve, LAST_ERRORS_MS));
  }
  isBetweenSteps = true;
  if (isRacing) failure ??= recording.failure === undefined ? uncaught : messageOf(recording.failure);
  return transfer({ work: recording.work, picture, failure }, picture ? [picture] : []);
}

const runner = {
  /** Makes the worker a lane of a race, in which every call goes to one back end. Gives why that cannot be, if so. */
  async enterRace(backend: Backend): Promise<string | undefined> {
    isRacing = true;
    watchCalls(backend);
    if (backend !== 'gpu' || (await navigator.gpu?.requestAdapter())) return undefined;
    return 'This browser has no WebGPU adapter.';
  },

  async run(code: string): Promise<Outcome> {
    if (!isRacing) watchCalls(undefined, noteLateCall);
    let frames: Outcome['frames'];
    const outcome = await step(async () => {
      const { default: main, animate, filterFrames } = await importCode(code);
      const pixels = pixelsIn(typeof main === 'function' ? await main() : main);
      if (pixels && !isRacing) await draw(canvas, pixels);
      const start = filterFrames ?? animate;
      const result: unknown = typeof start === 'function' ? await start(canvas) : undefined;
      if (typeof result === 'function') {
        drawFrame = result as typeof drawFrame;
        frames = filterFrames ? 'pictures' : 'nothing';
      } else if (start) {
        throw new Error(
          `${filterFrames ? 'filterFrames' : 'animate'}(canvas) must give a function that draws a frame.`,
        );
      }
      return !!pixels;
    });
    return Object.assign(outcome, { frames });
  },

  frame(picture?: ImageBitmap): Promise<Outcome> {
    return step(async () => {
      try {
        await drawFrame!(picture);
      } finally {
        picture?.close();
      }
      return true;
    });
  },

  /** Explains the longest call of the last run or frame. */
  explain(): Promise<Prediction> {
    return currentRecording().explainLongestCall();
  },
};

export type Runner = typeof runner;
expose(runner);
