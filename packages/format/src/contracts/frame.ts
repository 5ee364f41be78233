/**
 * The two blocks of memory through which the host and the compiled code talk.
 *
 * Each thread has a frame. It starts with slots, each a double, and the program's constants follow them.
 * All but its header is copied from a template, of which a job has one for each stage in flight.
 */
import type { ElementType } from '../tree/nodes.js';

/** Indexes of a frame's slots. Those marked as triples take one for each dimension. */
export const SLOT = {
  /** Lanes that must not touch an array store to here. */
  sink: 0,
  /** 1 once the thread is to give up. */
  stop: 1,
  /** 1 while no other thread works on the job, so that atomics need no lock. */
  alone: 2,
  /** Which template the frame holds, from 1. */
  template: 3,
  /** The units of work that the thread has finished, and the lines that it has logged. */
  done: 4,
  logCount: 5,
  /** A record whose values are an index and a length, or a `throw`'s. Its `statement` is 0 until a check fails. */
  fault: 6,
  /** For trials: above 0 if lone items have been winning, and the milliseconds that the next trials may lose. */
  votes: 21,
  credit: 22,
  /** In a program that uses fuel: about how many operations its loops may do for one claim, before the thread traps. */
  fuel: 23,
  /** 1 once the thread has cleared its copies of the sums of floats. */
  hasSums: 24,

  /** A triple, which counts items. The header ends here. */
  size: 25,
  /** Triples, in the order of the program's axes. They count groups if it has groups, or else items. */
  first: 28,
  limit: 31,
  seed: 34,
  /** Offsets from the frame. */
  scratch: 35,
  log: 36,
  /** The number of records that fit in the log. */
  logCapacity: 37,
  /** The launch's bounds along the range's first dimension. */
  start: 38,
  end: 39,
  inputs: 40,
} as const;

export const SLOT_BYTES = 8;
export const HEADER_BYTES = SLOT.size * SLOT_BYTES;

/** The slots of one input. */
export const INPUT = {
  /** A scalar's value or an array's length. */
  value: 0,
  /** Where element 0 of an array is, modulo 2^32. Each pass with an odd id uses the second. */
  address: 1,
  oddAddress: 2,
  /** 1 if each thread has its own copy of the array. The addresses are then offsets from the frame. */
  separate: 3,
  /** The elements that are in memory: all, unless the array is a copy of only what the items touch. */
  firstPresent: 4,
  present: 5,
} as const;

export function inputSlot(input: number, field: number): number {
  return SLOT.inputs + input * 6 + field;
}

/** The doubles of a fault's or a log's record. `statement` counts the program's `reports` from 1. */
export const RECORD = { statement: 0, pass: 1, item: 2, values: 5 } as const;

export const CACHE_LINE = 64;

/**
 * No block lies this near an end of the heap, so a vector access may run past a block's ends. The first margin stays zero,
 * and lanes that must not touch an array load from there: any other bits might be subnormals, on which arithmetic is slow.
 */
export const HEAP_MARGIN = 1024;
export const MOST_TEMPLATES = 8;

/**
 * Indexes of a job's 32-bit cells. A job is a sequence of stages: its passes, or the chunks of a range whose
 * arrays are streamed. Each stage's units are dealt into shares, and a thread that has run its own takes from others.
 */
export const JOB = {
  /** The number of stages that may start. It is negative once the job has stopped. */
  open: 0,
  /** How many frames are ready for threads. */
  frameCount: 1,

  stages: 16,
  /** 1 if the stages are passes. Each then runs all the units, and opens the next as it ends. */
  chained: 17,
  units: 18,
  stageUnits: 19,
  shares: 20,
  /** The fewest and the most units that a thread takes at once. */
  least: 21,
  grain: 22,
  /** The address of the first template, their number, and the bytes from each to the next. */
  templates: 23,
  templateCount: 24,
  templateBytes: 25,
  /** 1 if claims start small in each share, and grow. */
  startsSlowly: 26,
  /** Where a frame's copies of sums of floats start and end. They are whole cache lines of doubles. */
  sumsStart: 27,
  sumsEnd: 28,
  /** A last stage that runs no items, and adds up those copies instead, or else -1. Each unit is a slice of them. */
  addingStage: 29,
  /** The address of the first frame, and the bytes from each to the next. */
  frames: 30,
  frameStride: 31,

  /** For each template: how many units of its stage have run, and the number, from 1, of the last stage to end. */
  done: 32,
  ended: 48,
  /** For each share, a cache line that starts with a pair: the units taken, and the stage that they belong to. */
  claims: 64,
} as const;

export const CELL_BYTES = 4;

export function alignUp(bytes: number, alignment: number): number {
  return Math.ceil(bytes / alignment) * alignment;
}

/** What a thread's own copy of a reduced array holds. Sums of float32 would lose digits, and sums of clamped bytes their sign. */
export function copyElement(element: ElementType, merge: string): ElementType {
  return merge === 'add' && (element === 'f32' || element === 'u8c') ? 'f64' : element;
}
