/** The first stage of lowering: from a tree to a flat program. It has every feature at hand, so it never has to wait. */
import { provideFeatures } from '../features.js';
import type { FlatProgram } from '../flat.js';
import * as converging from '../kinds/converging.js';
import * as arrayCalls from './arrays/array-calls.js';
import * as arrayMethods from './arrays/array-methods.js';
import * as bigints from './bigints.js';
import * as casts from './arrays/casts.js';
import * as classes from './objects/classes.js';
import * as frames from './functions/frames.js';
import * as halves from './arrays/halves.js';
import * as lists from './arrays/lists.js';
import * as objects from './objects/objects.js';
import * as pools from './objects/pools.js';
import { expandProgram, type ExpandRequest } from './program.js';
import * as records from './objects/records.js';
import * as recursion from './functions/recursion.js';
import * as replacing from './objects/replacing.js';
import * as texts from './texts.js';
import * as throwing from './throwing.js';

export function expand(request: ExpandRequest): FlatProgram {
  provideFeatures({
    arrayCalls,
    arrayMethods,
    bigints,
    casts,
    classes,
    converging,
    frames,
    halves,
    lists,
    objects,
    pools,
    records,
    recursion,
    replacing,
    texts,
    throwing,
  });
  return expandProgram(request);
}
