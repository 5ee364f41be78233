// Items that depend on each other. A named back end gives the answer of the items in order, or `race`.
import { Kernel } from 'runwide';

const N = 100_000;
export class RunningTotal extends Kernel {
  static want = 'plain';
  static fault = 'race';
  out = new Int32Array(N);
  run() {
    const i = this.getGlobalId();
    this.out[i] = (i > 0 ? this.out[i - 1] : 0) + 1;
  }
}
export class SmoothingInPlace extends Kernel {
  static want = 'plain';
  static fault = 'race';
  static range = N - 2;
  out = new Int32Array(N).map((_, i) => (i * 7919) % 1000);
  run() {
    const i = this.getGlobalId() + 1;
    this.out[i] = (this.out[i - 1] + this.out[i + 1]) >> 1;
  }
}
export class ScratchInAField extends Kernel {
  static want = 'plain';
  static fault = 'race';
  window = new Int32Array(3);
  out = new Int32Array(N);
  run() {
    const i = this.getGlobalId();
    let n = 0;
    for (let j = i; j < i + 3; j++) this.window[n++] = j;
    this.out[i] = this.window.reduce((sum, x) => sum + x, 0);
  }
}
export class ListsOfCells extends Kernel {
  static want = 'plain';
  static fault = 'race';
  cell = new Int32Array(N).map((_, i) => (i >> 2) % 97);
  head = new Int32Array(97).fill(-1);
  out = new Int32Array(N);
  run() {
    const i = this.getGlobalId(),
      c = this.cell[i];
    this.out[i] = this.head[c];
    this.head[c] = i;
  }
}
