/** Functions of published packages, compiled from their JavaScript and compared with themselves. */
import * as ease from 'd3-ease';
import { glMatrix, mat4, quat, vec3 } from 'gl-matrix';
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
import { describe, test } from 'vitest';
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
