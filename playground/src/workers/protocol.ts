/**
 * What the runner's worker tells the page. The program can forge any of it, so the page only ever shows it as text.
 * The page exposes nothing to the worker, and keeps drafts in `localStorage`, which no worker has.
 */
import type { Backend, ProfileInfo } from 'runwide';

/** The page shows no more lines of output than this. */
export const MOST_LINES = 2000;

/** A line of the source, or a place in the compiled code. */
export type Place = { sourceLine: number } | { line: number; column: number };

export interface Message {
  level: 'log' | 'warning' | 'error';
  text: string;
  place?: Place;
}

export interface Work {
  steps: ProfileInfo[];
  /** Milliseconds during which a call was under way, apart from `setupTime`. */
  time: number;
  /** For set-up and compilation. */
  setupTime: number;
  /** Where calls ran, with the busiest first. */
  backends: Backend[];
  /** Why the longest call ran where it did. */
  reason?: string;
}

export interface Outcome {
  work: Work;
  picture?: ImageBitmap;
  failure?: Message;
  /** What the program's function for each frame takes, if it has one. */
  frames?: 'nothing' | 'pictures';
}

export interface Prediction {
  text: string;
  best?: Backend;
  /** The milliseconds of a later call, on each back end that can run it. */
  times: Partial<Record<Backend, number>>;
}

/** Sent unasked. `work` follows calls that a timer has made after the program's end. */
export type Notice = { message: Message } | { work: Work };
