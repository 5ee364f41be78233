/** The `debug` back end: the general `js` body, with its hooks on. */
import type { Call, Engine } from '../engine.js';
import { programOf } from '../js/program.js';
import { runInParts } from '../js/sweep.js';
import { RaceWatch } from './watch.js';

/** The hooks make an item's cost unknown, so the parts grow from here as timing allows. */
const FIRST_PART = 16;

export const debugEngine: Engine = {
  name: 'debug',

  /** There is nothing to set up. */
  prepare: () => Promise.resolve(),

  run(call: Call): Promise<void> | undefined {
    const options = { pauses: true, watch: new RaceWatch(call) };
    // The body has no use for `this`, but a person who stops in it has.
    return programOf(call.descriptor).withOwnGeneral((general) =>
      runInParts(call, (arrays) => general(arrays).bind(call.owner), FIRST_PART, options),
    );
  },
};
