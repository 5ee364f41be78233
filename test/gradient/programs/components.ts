/** Models whose items each loop over some components. */
import { Kernel } from 'runwide';
import type { Floats } from '../differences.js';

export class Model extends Kernel {
  constructor(
    readonly x: Floats,
    readonly means: Floats,
    readonly factors: Floats,
    readonly places: Int32Array,
    readonly components: number,
    readonly size: number,
    readonly loss: Floats,
  ) {
    super();
  }
  run() {}
}

export class Rows extends Model {
  override run() {
    const { x, means, factors, components, size } = this;
    const i = this.getGlobalId();
    const [centred, terms] = [new Float64Array(size), new Float64Array(components)];
    let most = -Infinity;
    for (let k = 0; k < components; k++) {
      for (let d = 0; d < size; d++) centred[d] = x[i * size + d] - means[k * size + d];
      let term = 0;
      for (let d = 0; d < size; d++) {
        let z = centred[d];
        for (let e = 0; e < d; e++) z += factors[(k * size + d) * size + e] * centred[e];
        term -= z * z;
      }
      terms[k] = term;
      most = Math.max(most, term);
    }
    let sum = 0;
    for (let k = 0; k < components; k++) sum += Math.exp(terms[k] - most);
    this.loss[0] += most + Math.log(sum);
  }
}

export class PackedColumns extends Model {
  override run() {
    const { x, means, factors, components, size } = this;
    const i = this.getGlobalId();
    const product = new Float64Array(size);
    let [sum, next] = [0, 0];
    for (let k = 0; k < components; k++) {
      for (let d = 0; d < size; d++) product[d] = x[i * size + d] - means[d * components + k];
      for (let e = 0; e < size; e++) for (let d = e + 1; d < size; d++) product[d] += factors[next++] * x[i * size + e];
      let squares = 0;
      for (let d = 0; d < size; d++) squares += product[d] ** 2;
      sum += Math.exp(-squares);
    }
    this.loss[0] += Math.log(sum);
  }
}

/** Several weights are one, by a table. Some items and components are left out, and the first has no neighbour. */
export class Tied extends Model {
  override run() {
    const { x, means, factors, places, components, size } = this;
    const i = this.getGlobalId();
    if (x[i * size] < -0.4) return;
    let sum = 0;
    for (let k = components - 1; k >= 1; k--) {
      if (x[i * size + 1] * k > 1) continue;
      let term = 0;
      for (let d = 0; d < size; d++) {
        const z = x[i * size + d] - (k + d > 1 ? means[(k - 1) * size + d - 1] : 0);
        term += Math.sin(z * factors[places[k * size + d]]);
      }
      sum += term * term;
    }
    this.loss[0] += Math.sqrt(1 + sum);
  }
}
