/** The pull of all bodies on each. A body is x, y, z and mass. */
import { Kernel } from 'runwide';
import { checkClose, randomFloats } from '../harness/data.js';
import { loopTrial } from '../harness/trials.js';

const SOFTENING = 0.01;

export interface Bodies {
  readonly bodies: Float32Array;
  /** Three for each body. */
  readonly forces: Float32Array;
  readonly count: number;
}

export function randomBodies(count: number): Bodies {
  return { bodies: randomFloats(4 * count, 1), forces: new Float32Array(3 * count), count };
}

export class NBody extends Kernel {
  constructor(readonly system: Bodies) {
    super();
  }

  run() {
    const { bodies, forces, count } = this.system;
    const i = this.getGlobalId();
    const [x, y, z] = [bodies[4 * i], bodies[4 * i + 1], bodies[4 * i + 2]];
    let [fx, fy, fz] = [0, 0, 0];
    for (let j = 0; j < count; j++) {
      const [dx, dy, dz] = [bodies[4 * j] - x, bodies[4 * j + 1] - y, bodies[4 * j + 2] - z];
      const squared = dx * dx + dy * dy + dz * dz + SOFTENING;
      const pull = bodies[4 * j + 3] / (squared * Math.sqrt(squared));
      fx += dx * pull;
      fy += dy * pull;
      fz += dz * pull;
    }
    forces[3 * i] = fx;
    forces[3 * i + 1] = fy;
    forces[3 * i + 2] = fz;
  }
}

function pullOn(i: number, bodies: Float32Array, forces: Float32Array, count: number): void {
  const x = bodies[4 * i];
  const y = bodies[4 * i + 1];
  const z = bodies[4 * i + 2];
  let fx = 0;
  let fy = 0;
  let fz = 0;
  for (let j = 0; j < count; j++) {
    const dx = bodies[4 * j] - x;
    const dy = bodies[4 * j + 1] - y;
    const dz = bodies[4 * j + 2] - z;
    const squared = dx * dx + dy * dy + dz * dz + SOFTENING;
    const pull = bodies[4 * j + 3] / (squared * Math.sqrt(squared));
    fx += dx * pull;
    fy += dy * pull;
    fz += dz * pull;
  }
  forces[3 * i] = fx;
  forces[3 * i + 1] = fy;
  forces[3 * i + 2] = fz;
}

export function nBodyLoop({ bodies, forces, count }: Bodies) {
  return loopTrial(count, (i) => pullOn(i, bodies, forces, count), forces, 1);
}

/** Pulls cancel, so the error is measured against their number. */
export function checkNBody(result: ArrayLike<number>, { bodies, count }: Bodies): void {
  const wanted = new Float32Array(3 * count);
  for (let i = 0; i < count; i += 97) {
    pullOn(i, bodies, wanted, count);
    for (let k = 3 * i; k < 3 * i + 3; k++) checkClose(result[k] / count, wanted[k] / count, 1e-4, `force ${k}`);
  }
}

export const nBodyForGpuJs = (count: number) => `function (bodies) {
  const x = bodies[4 * this.thread.x];
  const y = bodies[4 * this.thread.x + 1];
  const z = bodies[4 * this.thread.x + 2];
  let fx = 0;
  let fy = 0;
  let fz = 0;
  for (let j = 0; j < ${count}; j++) {
    const dx = bodies[4 * j] - x;
    const dy = bodies[4 * j + 1] - y;
    const dz = bodies[4 * j + 2] - z;
    const squared = dx * dx + dy * dy + dz * dz + ${SOFTENING};
    const pull = bodies[4 * j + 3] / (squared * Math.sqrt(squared));
    fx += dx * pull;
    fy += dy * pull;
    fz += dz * pull;
  }
  return [fx, fy, fz];
}`;
