/** The `js` back end: runs the code that the build put in the descriptor, on this thread. */
import { itemCount } from '../../call/launch.js';
import type { Call, Engine } from '../engine.js';
import { bodyFor, forgetBody } from './bodies.js';
import { BareFault } from './failure.js';
import { programOf } from './program.js';
import { msWorked, runInParts } from './sweep.js';
import { hostValues } from './values.js';

/** Any more items would take a minute, if each were long enough to hold up the event loop. */
const FEW_ITEMS = 1024;

export const jsEngine: Engine = {
  name: 'js',
  release: forgetBody,

  async prepare(call: Call): Promise<void> {
    programOf(call.descriptor).select(call);
  },

  run(call: Call): Promise<void> | undefined {
    const { descriptor, launch, kinds, seed } = call;
    const program = programOf(descriptor);
    const { binder, partSize: usual } = program.select(call);
    const { dataDependent } = descriptor.summary.cost;
    // A few items may be all of a long call.
    const isInDoubt = dataDependent && call.supervisor;
    const partSize = isInDoubt ? 1 : usual;
    // An abort can come only while the body pauses, and so can other calls until items are known to be brief.
    const isAbortable = call.signal && (dataDependent || partSize === 1);
    if (isAbortable || (isInDoubt && itemCount(launch) <= FEW_ITEMS && !msWorked.has(binder))) {
      const quicker = isAbortable ? undefined : binder;
      return program.withOwnGeneral((general) => runInParts(call, general, partSize, { pauses: true, quicker }));
    }
    const isOnePart = launch.passes === 1 && itemCount(launch) <= partSize;
    if (!isOnePart || call.sharing?.inOrder || call.swap || call.onProgress || descriptor.summary.logs)
      return runInParts(call, binder, partSize);

    // Small work takes a microsecond, so it goes without the machinery for long work.
    const values = hostValues(call);
    const start = performance.now();
    const body = bodyFor(call.owner, binder, values);
    try {
      const running = body({
        values,
        kinds,
        launch,
        start: launch.start,
        end: launch.end,
        pass: 0,
        seed,
        carries: [],
        logs: undefined,
        watch: undefined,
        lists: undefined,
      });
      while (running && !running.next().done);
    } catch (error) {
      return BareFault.reject(error);
    }
    call.profile.push({ type: 'execute', label: descriptor.name, start, end: performance.now() });
    return undefined;
  },
};
