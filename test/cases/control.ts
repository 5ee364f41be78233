/* eslint-disable no-fallthrough, no-var, @typescript-eslint/no-unused-expressions -- These are what is tested. */
import { Kernel } from 'runwide';

export class LoopsHaveNoHiddenCap extends Kernel {
  static want = [0, 3, 5000];
  a = Int32Array.of(0, 3, 5000);
  out = new Int32Array(3);
  run() {
    const i = this.getGlobalId();
    let c = 0;
    while (c < this.a[i]) c++;
    this.out[i] = c;
  }
}

export class EarlyReturnInHelper extends Kernel {
  static want = [7, -100];
  a = Int32Array.of(2, 20);
  out = new Int32Array(2);
  score(v: number) {
    const w = v < 10 ? 5 : -5;
    if (v < 10) return w + v;
    return w * v;
  }
  run() {
    const i = this.getGlobalId();
    this.out[i] = this.score(this.a[i]);
  }
}

export class ShortCircuitSkipsEffects extends Kernel {
  static want = [0, 107, 103];
  hits = new Int32Array(3);
  out = new Int32Array(3);
  touch(i: number) {
    this.hits[i] += 1;
    return true;
  }
  run() {
    const i = this.getGlobalId();
    if (i === 1 && this.touch(i)) this.out[i] = 7;
    this.out[i] += i === 2 ? (this.touch(i) ? 3 : 4) : 0;
    this.out[i] += 100 * this.hits[i];
  }
}

export class OperandsGoLeftToRight extends Kernel {
  static want = [10, 21, 32, 7];
  static range = 1;
  out = new Int32Array(4);
  run() {
    let p = 0;
    while (p < 3) this.out[p++] = p * 10 + (p - 1);
    let x = 1;
    this.out[p] = x + (x = 3) + x;
  }
}

export class SwitchFallsThrough extends Kernel {
  static want = [11, 10, 1100, 1000];
  out = new Int32Array(4);
  run() {
    const i = this.getGlobalId();
    let s = 0;
    switch (i) {
      case 0:
        s += 1;
      case 1:
        s += 10;
        break;
      case 2:
        s += 100;
      default:
        s += 1000;
    }
    this.out[i] = s;
  }
}

export class LabelsAndDoWhile extends Kernel {
  static want = [6, 9];
  static range = 1;
  out = new Int32Array(2);
  run() {
    let count = 0;
    outer: for (let a = 0; a < 9; a++) {
      for (let b = 0; b < 9; b++) {
        if (a === 3) break outer;
        if (b > a) continue outer;
        count++;
      }
    }
    let k = 0,
      odd = 0;
    do {
      k++;
      if (k % 2 === 0) continue;
      odd += k;
    } while (k < 6);
    this.out[0] = count;
    this.out[1] = odd;
  }
}

export class ArrayInLoopStartsFresh extends Kernel {
  static want = [3];
  out = new Int32Array(1);
  run() {
    for (let j = 0; j < 3; j++) {
      const t = new Int32Array(2);
      t[j & 1] += 1;
      this.out[0] += t[0] + t[1];
    }
  }
}

export class NamesThatWgslReserves extends Kernel {
  static want = [18, 19];
  target = Float32Array.of(0, 0);
  out = new Float32Array(2);
  run() {
    const loop = this.getGlobalId();
    const fn = 2,
      min = 5,
      $x = 1,
      __y = 10,
      größe = 3;
    this.out[loop] = this.target[loop] + Math.min(loop * fn + 4, min) + $x + __y + größe;
  }
}

export class AsAMinifierWritesIt extends Kernel {
  static want = [-4, 4];
  out = new Int32Array(2);
  run() {
    for (var i = this.getGlobalId(), s = 0, j = 0; j < 4;) (j & 1 && (s += j), j++);
    i ? (this.out[i] = s) : (this.out[i] = -s);
  }
}
