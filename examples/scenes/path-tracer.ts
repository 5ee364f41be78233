// A path tracer, written with ordinary objects and helpers. The compiler turns them into registers.
import { Kernel } from 'runwide';

type Vector = { x: number; y: number; z: number };

const vector = (x: number, y: number, z: number): Vector => ({ x, y, z });
const dot = (a: Vector, b: Vector) => a.x * b.x + a.y * b.y + a.z * b.z;
const scale = (a: Vector, by: number) => vector(a.x * by, a.y * by, a.z * by);
const along = (from: Vector, way: Vector, t: number) =>
  vector(from.x + way.x * t, from.y + way.y * t, from.z + way.z * t);
const unit = (a: Vector) => scale(a, 1 / Math.sqrt(dot(a, a)));

function randomDirection() {
  const z = 2 * Math.random() - 1;
  const angle = 2 * Math.PI * Math.random();
  const radius = Math.sqrt(1 - z * z);
  return vector(radius * Math.cos(angle), radius * Math.sin(angle), z);
}

export class PathTracer extends Kernel {
  static override options = { precision: 'f32' } as const;
  readonly pixels: Uint8ClampedArray;
  spheres = [
    { x: 0, y: -101, z: 5, radius: 100, red: 0.55, green: 0.55, blue: 0.58, roughness: 1 },
    { x: 0.1, y: 0, z: 5.4, radius: 1, red: 0.92, green: 0.92, blue: 0.95, roughness: 0 },
    { x: -1.35, y: -0.4, z: 4.4, radius: 0.6, red: 0.9, green: 0.22, blue: 0.14, roughness: 1 },
    { x: 1.3, y: -0.5, z: 4.1, radius: 0.5, red: 0.95, green: 0.72, blue: 0.3, roughness: 0.2 },
    { x: -0.1, y: -0.7, z: 3.5, radius: 0.3, red: 0.12, green: 0.55, blue: 0.75, roughness: 1 },
  ];

  constructor(
    readonly side: number,
    readonly samples: number,
  ) {
    super();
    this.pixels = new Uint8ClampedArray(4 * side * side);
  }

  sky(way: Vector) {
    const sun = 5 * Math.max(dot(way, vector(-0.6, 0.7, -0.39)), 0) ** 12;
    return vector(0.8 - 0.75 * way.y + sun, 0.75 - 0.5 * way.y + 0.85 * sun, 0.8 + 0.6 * sun);
  }

  nearestHit(from: Vector, way: Vector) {
    let [index, distance] = [-1, Infinity];
    for (let k = 0; k < this.spheres.length; k++) {
      const sphere = this.spheres[k];
      const offset = along(from, sphere, -1);
      const b = dot(offset, way);
      const t = -b - Math.sqrt(b * b - dot(offset, offset) + sphere.radius ** 2);
      if (t > 0.01 && t < distance) [index, distance] = [k, t];
    }
    return { index, distance };
  }

  trace(way: Vector) {
    let from = vector(0, 0.35, 0);
    let tint = vector(1, 1, 1);
    for (let bounce = 0; bounce < 6; bounce++) {
      const { index, distance } = this.nearestHit(from, way);
      if (index < 0) {
        const light = this.sky(way);
        return vector(tint.x * light.x, tint.y * light.y, tint.z * light.z);
      }
      const sphere = this.spheres[index];
      from = along(from, way, distance);
      const normal = unit(along(from, sphere, -1));
      const mirrored = along(way, normal, -2 * dot(way, normal));
      way = unit(along(sphere.roughness < 1 ? mirrored : normal, randomDirection(), 0.99 * sphere.roughness));
      tint = vector(tint.x * sphere.red, tint.y * sphere.green, tint.z * sphere.blue);
    }
    return vector(0, 0, 0);
  }

  run() {
    const column = this.getGlobalId(0);
    const row = this.getGlobalId(1);
    let sum = vector(0, 0, 0);
    for (let sample = 0; sample < this.samples; sample++) {
      const x = (column + Math.random()) / this.side - 0.5;
      const y = 0.42 - (row + Math.random()) / this.side;
      sum = along(sum, this.trace(unit(vector(x, y, 1))), 1 / this.samples);
    }
    const colour = [255 * Math.sqrt(sum.x), 255 * Math.sqrt(sum.y), 255 * Math.sqrt(sum.z), 255];
    this.pixels.set(colour, 4 * (row * this.side + column));
  }
}

export default async function draw(side = 512, samples = 48) {
  const kernel = new PathTracer(side, samples);
  const report = await kernel.execute([side, side], { seed: 1 });
  return { width: side, height: side, pixels: kernel.pixels, reports: [report] };
}
