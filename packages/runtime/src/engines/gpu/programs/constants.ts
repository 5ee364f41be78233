/** Chooses the scalars, lengths and range size that a program has compiled in. */
import type { Outline } from '../../../../../format/src/contracts/wgsl.js';
import type { Call } from '../../engine.js';
import { Stability } from './stable.js';

export interface Constants {
  /** By input: a scalar's value or an array's length. */
  readonly inputs: readonly (number | undefined)[];
  readonly size: boolean;
  /** More is compiled in than WGSL requires. */
  readonly areOptional: boolean;
}

const NONE: Constants = { inputs: [], size: false, areOptional: false };

export function sameConstants(a: Constants, b: Constants): boolean {
  return (
    a === b ||
    (a.size === b.size &&
      a.inputs.length === b.inputs.length &&
      a.inputs.findIndex((value, i) => value !== b.inputs[i]) < 0)
  );
}

export function numberOf(value: Call['values'][number]): number {
  return typeof value === 'number' ? value : value.length;
}

export class ConstantChooser {
  readonly #candidates: [input: number, stability: Stability<number>][];
  readonly #size = new Stability<string>();

  constructor(private readonly outline: Outline) {
    this.#candidates = outline.helpful.map((input) => [input, new Stability()]);
  }

  required({ values }: Call): Constants {
    if (this.outline.required.length === 0) return NONE;
    const inputs: (number | undefined)[] = [];
    for (const input of this.outline.required) inputs[input] = numberOf(values[input]);
    return { ...NONE, inputs };
  }

  stable(call: Call, isUrgent: boolean): Constants {
    const inputs = [...this.required(call).inputs];
    const [width, height, depth] = call.launch.size;
    const size =
      (this.outline.hasShape || height * depth > 1) && this.#size.accepts(`${width} ${height} ${depth}`, isUrgent);
    let areOptional = size;
    for (const [input, stability] of this.#candidates) {
      const value = numberOf(call.values[input]);
      if (!stability.accepts(value, isUrgent)) continue;
      inputs[input] = value;
      areOptional = true;
    }
    return { inputs, size, areOptional };
  }
}
