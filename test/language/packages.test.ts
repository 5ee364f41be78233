/** Functions of published packages, compiled from their JavaScript and compared with themselves. */
import * as ease from 'd3-ease';
import { glMatrix, mat4, quat, vec3 } from 'gl-matrix';
// @ts-expect-error -- Only the package's main file has types.
import commonJs from 'gl-matrix/cjs/vec3.js';
// @ts-expect-error -- The same.
import umd from 'gl-matrix/gl-matrix.js';
import {
  cumulativeStdNormalProbability,
  errorFunction,
  factorial,
  gamma,
  gammaln,
  logit,
  mean,
  probit,
  sign,
  variance,
} from 'simple-statistics';
import { Box3, Matrix4, Quaternion, Ray, Sphere, Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { backends } from '../support/index.js';
import { ITEMS, matches, PerItem, rejects, runsPlainly } from './support.js';

describe('gl-matrix', () => {
  class Moves extends PerItem {
    eye = vec3.fromValues(1, 2, 5);
    up: vec3 = [0, 1, 0];
    points = Array.from({ length: ITEMS }, (_, i) => ({ at: vec3.fromValues(i, 1, -i / 2) }));
    value(i: number) {
      const { at } = this.points[i];
      const view = mat4.lookAt(mat4.create(), this.eye, vec3.create(), this.up);
      mat4.translate(view, view, [1, 0, i]);
      mat4.invert(view, mat4.rotateY(mat4.create(), view, glMatrix.toRadian(10 * i)));
      vec3.transformMat4(at, at, view);
      return vec3.len(vec3.cross(vec3.create(), at, this.up));
    }
  }

  test('vectors and matrices', () => matches(Moves, 1e-4));

  test('quaternions', () =>
    matches(
      class extends PerItem {
        value(i: number) {
          const direction = vec3.normalize(vec3.create(), vec3.fromValues(i - 3, +(i !== 1), 0));
          const turn = quat.rotationTo(quat.create(), vec3.fromValues(1, 0, 0), direction);
          quat.slerp(turn, turn, quat.fromEuler(quat.create(), 10, i, 30), 0.25);
          return vec3.transformQuat(vec3.create(), direction, turn)[1];
        }
      },
      1e-4,
    ));

  test('a function whose scratch array is filled, and then read at any index', () =>
    matches(
      class extends PerItem {
        value(i: number) {
          return quat.setAxes(quat.create(), [0, 0, i % 2 ? 1 : -1], [i % 2 ? -1 : 1, 0, 0], [0, 1, 0])[1];
        }
      },
      1e-6,
    ));

  class Older extends PerItem {
    value(i: number): number {
      return commonJs.dist([i, 1, 2], commonJs.cross([0, 0, 0], [1, i, 0], [0, 2, 1])) + umd.vec2.angle([1, i], [2, 1]);
    }
  }

  test('its CommonJS and UMD builds', () => matches(Older, 1e-6));

  test('a CommonJS export that is replaced', async () => {
    const { cross } = commonJs;
    Object.assign(commonJs, { cross: commonJs.add });
    await runsPlainly(() => new Older(), /`commonJs.cross` was compiled in/);
    Object.assign(commonJs, { cross });
  });

  test('an array type that changes behind the build', async () => {
    const { setMatrixArrayType: choose } = glMatrix;
    choose(Array);
    await runsPlainly(() => new Moves(), /ARRAY_TYPE/);
    choose(Float32Array);
  });
});

describe('simple-statistics', () => {
  test('scalar functions', () =>
    matches(
      class extends PerItem {
        value(i: number) {
          const p = (i + 1) / (ITEMS + 1);
          return (
            errorFunction(p) +
            probit(p) +
            logit(p) +
            gamma(p * 3) +
            gammaln(i + 0.5) +
            factorial(i % 6) * sign(i - 4) +
            cumulativeStdNormalProbability(i / 4 - 1)
          );
        }
      },
      1e-6,
    ));

  test('functions of a list', () =>
    matches(
      class extends PerItem {
        samples = Array.from({ length: ITEMS }, (_, i) => [i, 2.5, i * i]);
        value(i: number) {
          return mean(this.samples[i]) + variance(this.samples[i]);
        }
      },
      1e-6,
    ));

  test('its own errors', () => {
    class Negative extends PerItem {
      value(i: number) {
        return factorial(i === 7 ? -1 : i);
      }
    }
    return rejects(() => new Negative(), { message: 'factorial requires a non-negative value', item: [7] });
  });
});

test('d3-ease', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const t = i / (ITEMS - 1);
        return (
          ease.easeCubic(t) +
          ease.easeBounceOut(t) +
          ease.easePolyIn(t) +
          ease.easeElastic(t) +
          ease.easeBack(t) +
          ease.easeSinIn(t) +
          ease.easeExp(t)
        );
      }
    },
    1e-6,
  ));

test("d3-ease's parameters", () => {
  const springy = ease.easeElasticOut.amplitude(1.5).period(0.4);
  return matches(
    class extends PerItem {
      value(i: number) {
        return springy(i / ITEMS) + ease.easePoly.exponent(1 + i / 4)(0.3);
      }
    },
    1e-6,
  );
});

describe('three', () => {
  class Lengths extends PerItem {
    centre = new Vector3(1, 2, 3);
    points = Array.from({ length: ITEMS }, (_, i) => new Vector3(i, 1, -i));
    value(i: number) {
      return this.centre.length() + this.points[i].length();
    }
  }

  test("methods of the host's objects, in fields and in lists", async () => {
    class Moves extends Lengths {
      matrix = new Matrix4().makeRotationX(0.3);
      turn = new Quaternion(0.5, 0.5, 0.5, 0.5);
      moved = this.points.map(() => new Vector3());
      override value(i: number) {
        const point = this.points[i].applyMatrix4(this.matrix).applyQuaternion(this.turn);
        this.moved[i] = point.clone().sub(this.centre);
        return point.distanceTo(this.centre);
      }
    }
    await matches(Moves, 1e-6);
    const kernel = new Moves();
    await kernel.execute(ITEMS, { backend: backends.at(-1) });
    expect(kernel.moved[1]).toBeInstanceOf(Vector3);
  });

  test('methods that work in scratch objects of their module, and read marks on prototypes', () =>
    matches(
      class extends PerItem {
        sphere = new Sphere(new Vector3(0, 0, 5), 2);
        box = new Box3(new Vector3(), new Vector3(1, 1, 1));
        value(i: number) {
          const ray = new Ray(new Vector3(), new Vector3(i / 16, 0, 1).normalize());
          const hit = ray.intersectSphere(this.sphere, new Vector3());
          return (hit ? this.box.distanceToPoint(hit) : -1) + +new Vector3().isVector3;
        }
      },
      1e-6,
    ));

  test('a method that is overridden, or replaced', async () => {
    const taxicab = Object.assign(new Vector3(1, 2, 3), { length: () => 6 });
    await runsPlainly(() => Object.assign(new Lengths(), { centre: taxicab }), /`centre.length` is not the method/);
    await runsPlainly(
      () => Object.assign(new Lengths(), { points: new Array(ITEMS).fill(taxicab) }),
      /points\[0\].length/,
    );
    const original = Object.getOwnPropertyDescriptor(Vector3.prototype, 'length')!;
    Object.assign(Vector3.prototype, { length: () => 1 });
    await runsPlainly(() => new Lengths(), /`Vector3.length` was compiled in/);
    Object.defineProperty(Vector3.prototype, 'length', original);
  });
});
