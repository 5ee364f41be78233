import { Dice } from '../support/dice.js';
import { decisionProgram } from './decisions.js';
import { extremesProgram } from './extremes.js';
import { integerProgram } from './integers.js';
import { languageProgram } from './language/index.js';
import { loopProgram } from './loops/index.js';
import { layerProgram } from './loops/layers.js';
import { ownRowsProgram } from './loops/own-rows.js';
import { mixedProgram } from './mixed.js';
import { referenceProgram } from './references.js';
import { ordinaryProgram } from './ordinary.js';
import { rowProgram } from './rows.js';
import { tensorProgram } from './tensors.js';
import { ownStateProgram } from './own-state.js';
import type { Family, Program } from './program.js';

/** A family that stands more than once gets more of the seeds. */
const FAMILIES: Family[] = [
  (dice) => languageProgram(dice, 'small'),
  (dice) => languageProgram(dice, 'small'),
  (dice) => languageProgram(dice, 'large'),
  (dice) => languageProgram(dice, 'groups'),
  loopProgram,
  referenceProgram,
  extremesProgram,
  integerProgram,
  decisionProgram,
  ordinaryProgram,
  mixedProgram,
  mixedProgram,
  mixedProgram,
  mixedProgram,
];

/** Those that can be asked for alone. `loops` and `tensors` are what the optimising passes rewrite, and `rows` what threads share. */
export const NAMED = {
  loops: loopProgram,
  tensors: tensorProgram,
  layers: layerProgram,
  'own-rows': ownRowsProgram,
  state: ownStateProgram,
  rows: rowProgram,
  ordinary: ordinaryProgram,
  extremes: extremesProgram,
  integers: integerProgram,
  mixed: mixedProgram,
  decisions: decisionProgram,
};

export function programFor(seed: number, only?: keyof typeof NAMED): Program {
  const dice = new Dice(seed);
  return (only ? NAMED[only] : dice.pick(FAMILIES))(dice);
}
