// The program that inspector.test.ts steps through.
/* eslint-disable no-debugger */
import { Kernel } from 'runwide';

function square(value: number) {
  const squared = value * value; // square
  return squared;
}

class Sum extends Kernel {
  values = Float32Array.of(1, 2, 3, 4);
  out = new Float32Array(2);

  run() {
    const i = this.getGlobalId(); // first
    let total = 0.5; // start
    for (let k = 0; k < 2; k++) {
      total += square(this.values[2 * i + k]); // add
    }
    if (i === 1) debugger; // stop
    this.out[i] = total; // store
  }
}

await new Sum().execute(2);
