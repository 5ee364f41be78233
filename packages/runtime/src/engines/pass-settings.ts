/** The switches for the optimising passes. */
import { PASS_NAMES, type PassName } from '../../../format/src/contracts/schedule.js';
import { KernelError } from '../errors.js';
import { environment } from '../platform/node.js';

export interface PassSettings {
  readonly optimise: boolean;
  /** Whether scalar fields, lengths and the range's size may be compiled in. */
  readonly specialise: boolean;
  readonly tune: boolean;
  /** Specialise and optimise from the first call, as if the work were large. */
  readonly eager: boolean;
  /** Share an item's loops among threads, whether or not it pays. */
  readonly splits: boolean;
  /** Run this one of the variants, counted round, in place of the best. */
  readonly variant?: number;
  readonly disabled: readonly PassName[];
}

const SWITCHES = [...PASS_NAMES, 'specialise', 'tune'].map((name) => `-${name}`);

function parse(text: string): PassSettings {
  const words = text.split(/[\s,]+/).filter(Boolean);
  const unknown = words.find((word) => !/^(off|eager|split|variant=\d+)$/.test(word) && !SWITCHES.includes(word));
  if (unknown) {
    const known = `off, eager, split, variant=N, ${SWITCHES.join(', ')}`;
    throw new KernelError('bad-option', `RUNWIDE_PASSES holds "${unknown}". It takes a list of: ${known}.`);
  }
  const isOn = (name: string): boolean => !words.includes('off') && !words.includes(`-${name}`);
  const variant = /variant=(\d+)/.exec(text);
  return {
    optimise: !words.includes('off'),
    specialise: isOn('specialise'),
    tune: isOn('tune') && !variant,
    eager: words.includes('eager'),
    splits: words.includes('split'),
    variant: variant ? Number(variant[1]) : undefined,
    disabled: PASS_NAMES.filter((name) => !isOn(name)),
  };
}

let latest = { text: '', settings: parse('') };

/** What `RUNWIDE_PASSES` says now. The same object for as long as it is unchanged. */
export function passSettings(): PassSettings {
  const text = environment('RUNWIDE_PASSES') ?? '';
  if (text !== latest.text) latest = { text, settings: parse(text) };
  return latest.settings;
}
