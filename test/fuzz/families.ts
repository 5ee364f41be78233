import { Dice } from '../support/dice.js';
import { languageProgram } from './language/index.js';
import { loopProgram } from './loops/index.js';
import { referenceProgram } from './references.js';
import type { Family, Program } from './program.js';

/** A family that stands more than once gets more of the seeds. */
const FAMILIES: Family[] = [
  (dice) => languageProgram(dice, 'small'),
  (dice) => languageProgram(dice, 'small'),
  (dice) => languageProgram(dice, 'large'),
  (dice) => languageProgram(dice, 'groups'),
  loopProgram,
  referenceProgram,
];

/** `loops` keeps to the family that the optimising passes rewrite. */
export function programFor(seed: number, only?: 'loops'): Program {
  const dice = new Dice(seed);
  return (only ? loopProgram : dice.pick(FAMILIES))(dice);
}
