// Two galaxies meet. Every star pulls on every other, and the stars stay on the device between steps.
import { Kernel, put } from 'runwide';
import { draw } from 'runwide/canvas';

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
  brightness = 60;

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

/** Turns the exposure into colours, and lets it fade. */
export class Develop extends Kernel {
  static override options = { precision: 'f32' } as const;
  readonly pixels: Uint8ClampedArray;

  constructor(readonly exposure: Int32Array) {
    super();
    this.pixels = new Uint8ClampedArray(4 * exposure.length);
  }

  run() {
    const i = this.getGlobalId();
    const light = this.exposure[i];
    this.pixels.set([6 + light / 4, 8 + 7 * Math.sqrt(light), 20 + 14 * Math.sqrt(light), 255], 4 * i);
    this.exposure[i] = (3 * light) >> 2;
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
  return { position, velocity, dt: 0.015 };
}

/** Gives the function that draws each frame. */
export function animate(canvas: OffscreenCanvas, side = 512, count = 3072) {
  const stars = galaxies(count);
  const pull = new Pull(stars.position, stars.velocity, stars.dt);
  const move = new Move(stars, side);
  const develop = new Develop(move.exposure);
  [...Object.values(stars.position), ...Object.values(stars.velocity), move.exposure].forEach(put);
  const picture = { data: put(develop.pixels), width: side, height: side };

  return async () => {
    // Calls take effect in order, so none needs an `await` of its own.
    await Promise.all([pull.execute(count), move.execute(count), develop.execute(side * side), draw(canvas, picture)]);
  };
}
