/** Runs the user's program. In a worker, one that never ends can be stopped. */
import { expose } from 'comlink';
import { Kernel, type Backend, type ExecuteOptions, type ProfileInfo, type RangeLike, type Report } from 'runwide';
import { textOf } from './log.js';
import { importCode } from './modules.js';

export interface Picture {
  width: number;
  height: number;
  pixels: Uint8ClampedArray;
}

export interface Outcome {
  picture?: Picture;
  steps: ProfileInfo[];
  /** Of the call that took longest. */
  report?: Pick<Report, 'backend' | 'reason'>;
  output: string[];
}

export interface Verdict {
  text: string;
  /** The predicted milliseconds of a later call, on each back end that can run it. */
  times: Partial<Record<Backend, number>>;
}

interface Call {
  kernel: Kernel;
  range: RangeLike;
  options?: ExecuteOptions;
  report: Report;
}

let calls: Call[] = [];
let output: string[] = [];
let overrides: ExecuteOptions = {};
let loaded: { code: string; draw: () => unknown } | undefined;

// The program is ordinary code, which knows nothing of races and timelines.
const execute = Kernel.prototype.execute;
Kernel.prototype.execute = async function (this: Kernel, range, options): Promise<Report> {
  const report = await execute.call(this, range, { ...options, ...overrides });
  calls.push({ kernel: this, range, options, report });
  return report;
};
console.log = (...parts: unknown[]): void => void output.push(parts.map((part) => textOf(part)).join(' '));

/** A program that is run again keeps its classes, and so what has been compiled for them. */
async function load(code: string): Promise<() => unknown> {
  if (loaded?.code === code) return loaded.draw;
  const { default: draw } = await importCode(code);
  if (typeof draw !== 'function') return () => undefined;
  loaded = { code, draw: () => draw() };
  return loaded.draw;
}

function pictureOf(result: unknown): Picture | undefined {
  if (result === undefined) return undefined;
  const { width = 0, height = 0, pixels } = Object(result) as Partial<Picture>;
  if (!(width > 0 && height > 0) || pixels?.length !== 4 * width * height) {
    throw new Error('The default export must give { width, height, pixels }, with four bytes for each pixel.');
  }
  return { width, height, pixels: new Uint8ClampedArray(pixels) };
}

function longestCall(): Call | undefined {
  const time = ({ report }: Call): number =>
    report.profile.reduce((sum, { type, start, end }) => (type === 'execute' ? sum + end - start : sum), 0);
  return calls.toSorted((a, b) => time(b) - time(a))[0];
}

const runner = {
  /** With a back end, every call goes to it, and gives up after `limit` milliseconds. */
  async run(code: string, backend?: Backend, limit?: number): Promise<Outcome> {
    [calls, output] = [[], []];
    overrides = backend ? { backend, signal: AbortSignal.timeout(limit!) } : {};
    const picture = pictureOf(await (await load(code))());
    const report = longestCall()?.report;
    const steps = calls.flatMap((call) => call.report.profile);
    return { picture, steps, report: report && { backend: report.backend, reason: report.reason }, output };
  },

  /** Explains the longest call of the last run. */
  async explain(): Promise<Verdict> {
    const call = longestCall();
    if (!call) return { text: '', times: {} };
    try {
      const explanation = await call.kernel.explain(call.range, call.options);
      const times = Object.entries(explanation.estimates).map(([backend, { steady }]) => [backend, steady]);
      return { text: String(explanation), times: Object.fromEntries(times) };
    } catch (error) {
      // The program may have disposed of its kernel.
      return { text: (error as Error).message, times: {} };
    }
  },
};

export type Runner = typeof runner;
expose(runner);
