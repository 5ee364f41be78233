/* eslint-disable no-var, no-fallthrough, no-duplicate-case, no-useless-assignment -- these forms are under test */
import { test } from 'vitest';
import { matches, PerItem } from './support.js';

test('do…while runs once, and continue goes to the test', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        let n = i;
        let sum = 0;
        do {
          n -= 2;
          if (n % 3 === 0) continue;
          sum += n;
        } while (n > 0);
        return sum;
      }
    },
  ));

test('switch falls through, with default in the middle', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        let r = 0;
        switch (i % 6) {
          case 0:
            r += 1;
          case 1:
            r += 10;
            break;
          default:
            r += 100;
          case 4:
            r += 1000;
            break;
          case 5: {
            const t = i * 2;
            return t;
          }
        }
        return r;
      }
    },
  ));

test('switch tests its cases in order, and only until one matches', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        let n = 0;
        switch (i) {
          case n++:
            return n;
          case n++:
            return n * 10;
          case (n += 5):
            return n * 100;
        }
        switch (true) {
          case this.floats[i] < 0:
            return -n;
          case i > 9:
            return n + 0.5;
          default:
            return n;
        }
      }
    },
  ));

test('break and continue inside a switch inside a loop', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        let sum = 0;
        for (let k = 0; k < i; k++) {
          switch (k & 3) {
            case 0:
              continue;
            case 1:
              break;
            case 2:
              if (k > 5) break;
              sum += 100;
          }
          sum += k;
        }
        return sum;
      }
    },
  ));

test('labels on loops and blocks', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        let n = 0;
        outer: for (let a = 0; a < 5; a++) {
          let b = 0;
          while (true) {
            if (++b > a) continue outer;
            if (a * b > i) break outer;
            n += b;
          }
        }
        found: {
          if (i % 2) break found;
          n += 1000;
        }
        return n;
      }
    },
  ));

test('for…of over fields, literals, tuples and subarrays', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        let sum = 0;
        for (const x of this.ints) {
          if (x > 50) break;
          sum += x * i;
        }
        for (const step of [1, -1, i]) sum += step;
        for (const [dx, dy] of [
          [1, 2],
          [3, i],
        ])
          sum += dx * dy;
        for (const x of this.floats.subarray(2, 5)) sum += x;
        return sum;
      }
    },
  ));

test('var is hoisted, and let shadows', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        for (var k = 0; k < i; k++) {
          var last = k * 2;
        }
        if (i === 0) last = -1;
        let x = 1;
        {
          let x = 2.5;
          x += i;
          k += x;
        }
        x++;
        return k + last! + x;
      }
    },
  ));

test('loops with several counters, none, or a test with effects', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        let sum = 0;
        for (let a = 0, b = i; a < b; a++, b--) sum += a * b;
        let n = i;
        while (n--) sum++;
        for (;;) if ((sum += 7) > 30) break;
        let bits = i;
        let low;
        while ((low = bits & -bits)) {
          sum += low;
          bits ^= low;
        }
        for (let t = 0; t < 1; t += 0.25) sum += t;
        return sum + n;
      }
    },
  ));

test('operands are evaluated from left to right', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const a = [1, 2, 3, 4, 5, 6];
        let k = i % 2;
        a[k++] = a[k++] * 10 + k;
        a[k] += k++ + ++k;
        let x = i;
        const y = x + (x = 5) * x-- + x;
        return a[0] + a[1] * 2 + a[2] * 3 + a[3] * 4 + y + k;
      }
    },
  ));

test('assignments and commas are values', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        let a,
          b = 1;
        const c = ((a = b = i + 0.5), a * 2);
        const bytes = new Uint8Array(1);
        const stored = (bytes[0] = 250 + i);
        return a + b + c + stored + bytes[0];
      }
    },
  ));

test('short circuits skip their effects, and give an operand', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        let n = 0;
        const a = (i % 2 && ++n) || (n += 10);
        const b = i > 3 && n++ > 5 ? n-- : --n;
        let c = this.ints[i];
        c ||= 9;
        c &&= c + 1;
        return a * 1000 + b * 100 + n + c + (this.floats[i] || 0.75);
      }
    },
  ));

test('numbers are truthy unless zero or NaN', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const x = this.floats[i] / this.floats[i];
        return (
          (x ? 1 : 0) + (!i ? 2 : 0) + +!!this.ints[i] * 4 + Number(i > 5) * 8 + (Boolean(i & 1) === i < 6 ? 16 : 0)
        );
      }
    },
  ));

test('powers, shifts and remainders', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const n = this.ints[i];
        let m = n;
        m **= 2;
        m >>>= 1;
        m %= 7;
        return 2 ** i + (n >>> 28) + (n >> 1) + ((n << 33) % 5) + ~n + m + (-n) ** 3;
      }
    },
  ));

test('assertions change nothing', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const pair = [i, 2] satisfies number[] as [number, number];
        const maybe: number | undefined = <number>pair[0];
        (pair[1] as number) += maybe!;
        return pair[1];
      }
    },
  ));

test('an early return inside nested loops of a helper', () =>
  matches(
    class extends PerItem {
      find(target: number) {
        for (let a = 0; a < 12; a++)
          for (let b = 0; b < a; b++) if (this.ints[a] + this.ints[b] === target) return a + b;
        return -1;
      }

      value(i: number) {
        return this.find(i) + this.find(i + 90) * 100;
      }
    },
  ));

test('loose equality between numbers and booleans', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const flag: unknown = i > 5;
        // eslint-disable-next-line eqeqeq
        return (flag == i % 3 ? 1 : 0) + (i != 4 ? 2 : 0);
      }
    },
  ));
