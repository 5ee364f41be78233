import { describe } from '../describe.js';
import { KernelError } from '../errors.js';
import { elementOf } from '../memory/arrays.js';
import { findResident, whyNotOwned, type ResidentArray } from '../memory/registry.js';

/** As an `ImageData`: red, green, blue and alpha, row by row, and not premultiplied. */
export interface Pixels {
  data: Uint8ClampedArray;
  width: number;
  height: number;
}

export type Size = Pick<Pixels, 'width' | 'height'>;

export const sizeText = ({ width, height }: Size): string => `${width} × ${height}`;

/** Gives the members as they are now, since the object may change before the task's turn. Throws `bad-field`. */
export function checkPixels(caller: string, pixels: Pixels): Pixels {
  const refuse = (problem: string): never => {
    throw new KernelError('bad-field', `${caller}() ${problem}.`);
  };
  if (typeof pixels !== 'object' || pixels === null) refuse(`takes { data, width, height }, not ${describe(pixels)}`);
  const { data, width, height } = pixels;
  if (!['u8c', 'u8'].includes(elementOf(data)!)) refuse(`takes a Uint8ClampedArray as \`data\`, not ${describe(data)}`);
  if (![width, height].every((side) => Number.isInteger(side) && side > 0)) {
    refuse(`takes a whole width and height from 1 up, not ${describe(width)} and ${describe(height)}`);
  }
  if (data.length !== 4 * width * height) {
    refuse(`needs ${4 * width * height} bytes for ${sizeText(pixels)} pixels, and \`data\` has ${data.length}`);
  }
  const problem = whyNotOwned(data);
  if (problem) refuse(`was given an array that ${problem}`);
  if (findResident(data) === 'partly') refuse('was given an array that is resident only in part');
  return { data, width, height };
}

/** For pixels that have been checked. */
export function residentOf({ data }: Pixels): ResidentArray | undefined {
  return findResident(data) as ResidentArray | undefined;
}
