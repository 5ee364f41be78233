/** A worker's whole script. It is text, so it survives any bundler and needs no file of its own. */
import { JOB } from '../../../../format/src/contracts/frame.js';
import { CONTROL, SEAT, SEAT_CELLS, STATE, WATCH_MS } from './control.js';
import { STOPPED } from './job.js';

/** A worker looks this often at whether another call wants it, and at least after this many of the job's largest claims. */
const TURN_MS = 2;
const MOST_GRAINS = 32;
const MOST_INSTANCES = 64;

/**
 * Defines `serve(seating, ring)`, which never returns. A worker compiles a program from its bytes in the
 * heap, so it needs no event loop; V8 recognises the bytes, and shares the machine code among the threads.
 */
export const WORKER_SOURCE = `
function waitWhile(cells, index, value) {
  const deadline = performance.now() + ${WATCH_MS};
  for (let spins = 1; Atomics.load(cells, index) === value; spins++) {
    if (spins % 32 === 0 && performance.now() > deadline) Atomics.wait(cells, index, value);
  }
}

function serve({ memory, control, index }, ring) {
  const seatOf = (worker) => ${CONTROL.seats} + worker * ${SEAT_CELLS};
  const seat = seatOf(index);
  const instances = new Map();
  const host = { memory, now: () => performance.now() };
  const tell = () => Atomics.exchange(control, ${CONTROL.listening}, 0) && ring();

  function entry() {
    const id = control[${CONTROL.program}];
    if (!instances.has(id)) {
      if (instances.size === ${MOST_INSTANCES}) instances.delete(instances.keys().next().value);
      const bytes = new Uint8Array(memory.buffer, control[${CONTROL.code}] >>> 0, control[${CONTROL.codeBytes}]).slice();
      instances.set(id, new WebAssembly.Instance(new WebAssembly.Module(bytes), { host }).exports.work);
    }
    return instances.get(id);
  }

  function runJob() {
    if (memory.buffer.byteLength < control[${CONTROL.pages}] * 65536) memory.grow(0);
    const work = entry();
    const job = new Int32Array(memory.buffer, control[${CONTROL.job}] >>> 0, ${JOB.claims});
    const frame = job[${JOB.frames}] + (index + 1) * job[${JOB.frameStride}];
    const share = (index + 1) % job[${JOB.shares}];
    let busy = 0;
    let quota = job[${JOB.grain}];
    try {
      for (let stage = 0, open; stage < job[${JOB.stages}] && (open = Atomics.load(job, ${JOB.open})) >= 0; ) {
        if (stage >= open) {
          waitWhile(job, ${JOB.open}, open);
          continue;
        }
        const start = performance.now();
        const before = stage;
        stage = work(frame, job.byteOffset, share, stage, quota);
        const ms = performance.now() - start;
        busy += ms;
        if (stage === before) quota = Math.ceil(Math.min(quota * Math.min(4, ${TURN_MS} / ms), ${MOST_GRAINS} * job[${JOB.grain}], 2 ** 30));
        else if (!job[${JOB.chained}]) tell();
        if (Atomics.load(control, ${CONTROL.recalled})) break;
      }
    } catch (error) {
      if (!(error instanceof WebAssembly.RuntimeError)) throw error;
      Atomics.store(job, ${JOB.open}, ${STOPPED});
      Atomics.notify(job, ${JOB.open});
    }
    control[seat + ${SEAT.busySeconds}] = busy / 1000;
    control[seat + ${SEAT.busyNanoseconds}] = (busy % 1000) * 1e6;
  }

  Atomics.store(control, seat + ${SEAT.ready}, 1);
  ring();
  for (;;) {
    waitWhile(control, seat + ${SEAT.state}, ${STATE.idle});
    if (Atomics.compareExchange(control, seat + ${SEAT.state}, ${STATE.asked}, ${STATE.busy}) !== ${STATE.asked}) continue;
    for (const child of [seatOf(2 * index + 2), seatOf(2 * index + 3)]) {
      if (control[child + ${SEAT.state}] === ${STATE.asked}) Atomics.notify(control, child + ${SEAT.state});
    }
    runJob();
    Atomics.store(control, seat + ${SEAT.state}, ${STATE.idle});
    tell();
  }
}
`;
