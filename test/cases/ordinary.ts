// Code as people wrote it before they met runwide. All of it compiles.
import assert from 'node:assert/strict';
import { Kernel, type ExecuteOptions } from 'runwide';

class Sparse {
  constructor(
    readonly start: Int32Array,
    readonly column: Int32Array,
    readonly value: Float64Array,
  ) {}
  row(r: number, x: number[]) {
    let sum = 0;
    for (let e = this.start[r]; e < this.start[r + 1]; e++) sum += this.value[e] * x[this.column[e]];
    return sum;
  }
}
export class MethodOfAField extends Kernel {
  static want = [7, 6];
  matrix = new Sparse(Int32Array.of(0, 2, 3), Int32Array.of(0, 1, 1), Float64Array.of(1, 2, 2));
  x = [1, 3];
  out = [0, 0];
  run() {
    const r = this.getGlobalId();
    this.out[r] = this.matrix.row(r, this.x);
  }
}

class Vector {
  constructor(
    public x: number,
    public y: number,
  ) {}
  minus(other: Vector) {
    return new Vector(this.x - other.x, this.y - other.y);
  }
}
export async function recordsOfAClass(options: ExecuteOptions) {
  const centre = new Vector(1, 1),
    bodies = [2, 5].map((x) => ({ position: new Vector(x, 0), force: new Vector(0, 0) }));
  await new (class extends Kernel {
    run() {
      const body = bodies[this.getGlobalId()];
      body.force = centre.minus(body.position);
    }
  })().execute(2, options);
  assert.deepEqual(
    bodies.map((body) => body.force),
    [new Vector(-1, 1), new Vector(-4, 1)],
  );
}

class Euler extends Kernel {
  out = [1, 2];
  constructor(readonly slope: (y: number) => number) {
    super();
  }
  run() {
    const i = this.getGlobalId();
    for (let k = 0; k < 2; k++) this.out[i] += this.slope(this.out[i]);
  }
}
export async function functionGivenToAConstructor(options: ExecuteOptions) {
  const rate = 2,
    doubling = new Euler((y) => y),
    tripling = new Euler((y) => rate * y);
  await Promise.all([doubling.execute(2, options), tripling.execute(2, options)]);
  assert.deepEqual(
    [doubling.out, tripling.out],
    [
      [4, 8],
      [9, 18],
    ],
  );
}

export async function guardThatThrows(options: ExecuteOptions) {
  const kernel = new (class extends Kernel {
    pivots = [2, 4];
    out = [0, 0];
    run() {
      const i = this.getGlobalId();
      if (this.pivots[i] === 0) throw new RangeError(`row ${i} is singular`);
      this.out[i] = 1 / this.pivots[i];
    }
  })();
  await kernel.execute(2, options);
  assert.deepEqual(kernel.out, [0.5, 0.25]);
  kernel.pivots[1] = 0;
  await assert.rejects(kernel.execute(2, options), /row 1 is singular/);
}

export class ThreeLevelsOfArrays extends Kernel {
  static want = [6, 15];
  image = [
    [
      [1, 2, 3],
      [4, 5, 6],
    ],
  ];
  out = new Float32Array(2);
  run() {
    const x = this.getGlobalId(),
      pixel = this.image[0][x];
    this.out[x] = pixel[0] + pixel[1] + pixel[2];
  }
}
export async function listThenTypedArray(options: ExecuteOptions) {
  const kernel = new (class extends Kernel {
    a: number[] | Float32Array = [];
    out = new Float32Array(2);
    run() {
      const i = this.getGlobalId();
      this.out[i] = this.a[i] * 2;
    }
  })();
  for (kernel.a of [[1, 2], Float32Array.of(3.5, 4)]) {
    await kernel.execute(2, options);
    assert.deepEqual([...kernel.out], [kernel.a[0] * 2, kernel.a[1] * 2]);
  }
}
export class MismatchesOfStrings extends Kernel {
  static want = [0, 2, 1];
  pattern = 'GATTACA';
  reads = ['GATTACA', 'GACTATA', 'GATTACé'];
  out = new Int32Array(3);
  run() {
    const i = this.getGlobalId();
    for (let k = 0; k < this.pattern.length; k++) if (this.reads[i][k] !== this.pattern[k]) this.out[i]++;
  }
}
export class ColumnOf64BitIntegers extends Kernel {
  static want = [1500, 1];
  nanoseconds = BigInt64Array.of(1780272000000000001n, 1780272000001500001n, 1780272000001501001n);
  out = new Int32Array(2);
  run() {
    const i = this.getGlobalId();
    this.out[i] = Number((this.nanoseconds[i + 1] - this.nanoseconds[i]) / 1000n);
  }
}
export class BitsOfAFloat extends Kernel {
  static want = [0x3fc00000];
  x = Float32Array.of(1.5);
  out = new Uint32Array(1);
  run() {
    const i = this.getGlobalId(),
      float = Float32Array.of(this.x[i]);
    this.out[i] = new Uint32Array(float.buffer)[0];
  }
}
export class RecursionThroughATree extends Kernel {
  static want = [15, 11, 3];
  left = Int32Array.of(1, 3, -1, -1, -1);
  right = Int32Array.of(2, 4, -1, -1, -1);
  out = new Int32Array(3);
  total(node: number): number {
    return node < 0 ? 0 : node + 1 + this.total(this.left[node]) + this.total(this.right[node]);
  }
  run() {
    this.out[this.getGlobalId()] = this.total(this.getGlobalId());
  }
}
