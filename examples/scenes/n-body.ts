// Two galaxies meet. Every star pulls on every other, and the stars stay on the device between steps.
import { get, Kernel, put, release } from 'runwide';

type Vectors = { x: Float32Array; y: Float32Array };

export class Pull extends Kernel {
  constructor(
    readonly position: Vectors,
    readonly velocity: Vectors,
    readonly dt: number,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    const { x, y } = this.position;
    let [ax, ay] = [0, 0];
    for (let j = 0; j < x.length; j++) {
      const dx = x[j] - x[i];
      const dy = y[j] - y[i];
      const inverse = 1 / Math.sqrt(dx * dx + dy * dy + 0.01);
      const strength = inverse * inverse * inverse;
      ax += dx * strength;
      ay += dy * strength;
    }
    this.velocity.x[i] += (ax / x.length) * this.dt;
    this.velocity.y[i] += (ay / x.length) * this.dt;
  }
}

/** Moves each star, and adds its light to a long exposure. */
export class Move extends Kernel {
  readonly exposure: Int32Array;
  brightness = 1;

  constructor(
    readonly stars: { position: Vectors; velocity: Vectors; dt: number },
    readonly side: number,
  ) {
    super();
    this.exposure = new Int32Array(side * side);
  }

  run() {
    const i = this.getGlobalId();
    const { position, velocity, dt } = this.stars;
    for (let part = 0; part < 8; part++) {
      const column = Math.floor(((position.x[i] += (velocity.x[i] * dt) / 8) / 3 + 0.5) * this.side);
      const row = Math.floor(((position.y[i] += (velocity.y[i] * dt) / 8) / 3 + 0.5) * this.side);
      if (column >= 0 && column < this.side && row >= 0 && row < this.side) {
        Atomics.add(this.exposure, row * this.side + column, this.brightness);
      }
    }
  }
}

export function galaxies(count: number) {
  const vectors = () => ({ x: new Float32Array(count), y: new Float32Array(count) });
  const [position, velocity] = [vectors(), vectors()];
  for (let i = 0; i < count; i++) {
    const [which, angle, radius] = [i % 2 ? 1 : -1, i * 1.2, 0.4 * (i / count) ** 0.9];
    const speed = radius * Math.sqrt(0.5 / (radius ** 2 + 0.03) ** 1.5) * 0.85;
    position.x[i] = 0.85 * which + radius * Math.cos(angle);
    position.y[i] = 0.4 * which + radius * Math.sin(angle);
    velocity.x[i] = -0.36 * which - speed * Math.sin(angle);
    velocity.y[i] = 0.1 * which + speed * Math.cos(angle);
  }
  return { position, velocity, dt: 0.03 };
}

export default async function draw(side = 640, count = 3072, steps = 90) {
  const stars = galaxies(count);
  const pull = new Pull(stars.position, stars.velocity, stars.dt);
  const move = new Move(stars, side);
  const arrays = [...Object.values(stars.position), ...Object.values(stars.velocity), move.exposure].map(put);

  // Calls take effect in order, so none needs an `await` of its own.
  const calls = [];
  for (let step = 0; step < steps; step++) {
    move.brightness = Math.floor(200 * 0.6 ** (steps - 1 - step));
    calls.push(pull.execute(count), move.execute(count));
  }
  const reports = await Promise.all(calls);
  await Promise.all(arrays.map(get));
  arrays.forEach(release);

  const pixels = new Uint8ClampedArray(4 * side * side);
  move.exposure.forEach((light, i) =>
    pixels.set([6 + light / 4, 8 + 7 * light ** 0.5, 20 + 14 * light ** 0.5, 255], 4 * i),
  );
  return { width: side, height: side, pixels, reports, stars };
}
