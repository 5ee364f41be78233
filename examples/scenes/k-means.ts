// k-means. Every point adds to its cluster's sums with an atomic, which the compiler combines in groups.
import { Kernel } from 'runwide';

export class Assign extends Kernel {
  readonly labels: Uint8Array;
  /** For each cluster: the sums of x and y, and the count. */
  readonly sums: Float32Array;

  constructor(
    readonly points: Float32Array,
    readonly centres: Float32Array,
  ) {
    super();
    this.labels = new Uint8Array(points.length / 2);
    this.sums = new Float32Array(3 * (centres.length / 2));
  }

  run() {
    const i = this.getGlobalId();
    const [x, y] = [this.points[2 * i], this.points[2 * i + 1]];
    let [nearest, least] = [0, Infinity];
    for (let k = 0; k < this.centres.length / 2; k++) {
      const distance = (x - this.centres[2 * k]) ** 2 + (y - this.centres[2 * k + 1]) ** 2;
      if (distance < least) [nearest, least] = [k, distance];
    }
    this.labels[i] = nearest;
    this.atomicAdd(this.sums, 3 * nearest, x);
    this.atomicAdd(this.sums, 3 * nearest + 1, y);
    this.atomicAdd(this.sums, 3 * nearest + 2, 1);
  }
}

/** Scatters points in clouds that lie on a spiral. */
export class Scatter extends Kernel {
  static override options = { precision: 'f32' } as const;

  constructor(
    readonly points: Float32Array,
    readonly clouds: number,
  ) {
    super();
  }

  run() {
    const i = this.getGlobalId();
    const cloud = (i % this.clouds) + 0.5;
    const out = 0.42 * Math.sqrt(cloud / this.clouds);
    const spread = 0.04 * Math.sqrt(-2 * Math.log(1 - Math.random()));
    const angle = 2 * Math.PI * Math.random();
    this.points[2 * i] = 0.5 + out * Math.cos(2.4 * cloud) + spread * Math.cos(angle);
    this.points[2 * i + 1] = 0.5 + out * Math.sin(2.4 * cloud) + spread * Math.sin(angle);
  }
}

export default async function draw(side = 640, count = 400_000, clusters = 14) {
  const points = new Float32Array(2 * count);
  await new Scatter(points, clusters).execute(count, { seed: 1 });

  const assign = new Assign(points, points.slice(0, 2 * clusters));
  const { centres, sums, labels } = assign;
  const reports = [await assign.execute(count)];
  for (let round = 0; round < 12; round++) {
    for (let k = 0; k < clusters; k++)
      centres.set(
        [0, 1].map((d) => sums[3 * k + d] / sums[3 * k + 2]),
        2 * k,
      );
    sums.fill(0);
    reports.push(await assign.execute(count));
  }

  const pixels = new Uint8ClampedArray(4 * side * side).map((_, i) => [10, 12, 22, 255][i % 4]);
  labels.forEach((label, i) => {
    const [x, y] = [Math.floor(points[2 * i] * side), Math.floor(points[2 * i + 1] * side)];
    if (x < 0 || x >= side) return;
    for (let c = 0; c < 3; c++) pixels[4 * (y * side + x) + c] += 30 + 24 * Math.cos(0.9 * label + 2.1 * c);
  });
  return { width: side, height: side, pixels, reports, points, centres, labels, sums };
}
