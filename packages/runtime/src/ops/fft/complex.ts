/** Complex numbers and the smallest transforms, for kernels. The compiler takes the objects apart. */
import type { FloatArray } from '../arguments.js';

export class Complex {
  constructor(
    readonly re: number,
    readonly im: number,
  ) {}

  plus(other: Complex): Complex {
    return new Complex(this.re + other.re, this.im + other.im);
  }

  minus(other: Complex): Complex {
    return new Complex(this.re - other.re, this.im - other.im);
  }

  times(other: Complex): Complex {
    return new Complex(this.re * other.re - this.im * other.im, this.re * other.im + this.im * other.re);
  }

  scaled(factor: number): Complex {
    return new Complex(this.re * factor, this.im * factor);
  }

  /** Times −i. */
  quarterTurn(): Complex {
    return new Complex(this.im, -this.re);
  }

  /** Times the square root of −i. */
  eighthTurn(): Complex {
    return this.plus(this.quarterTurn()).scaled(Math.SQRT1_2);
  }
}

export function complexAt(array: FloatArray, i: number): Complex {
  return new Complex(array[2 * i], array[2 * i + 1]);
}

export function setComplex(array: FloatArray, i: number, { re, im }: Complex): void {
  array[2 * i] = re;
  array[2 * i + 1] = im;
}

/** A transform gets each input from its `Load` once, and gives each output to its `Store` once. */
export type Load = (k: number) => Complex;
export type Store = (r: number, value: Complex) => void;

export function dft2(load: Load, store: Store): void {
  const [a, b] = [load(0), load(1)];
  store(0, a.plus(b));
  store(1, a.minus(b));
}

const SIN_THIRD = 0.8660254037844386;

export function dft3(load: Load, store: Store): void {
  const [a, b, c] = [load(0), load(1), load(2)];
  const sum = b.plus(c);
  const even = a.minus(sum.scaled(0.5));
  const odd = b.minus(c).scaled(SIN_THIRD).quarterTurn();
  store(0, a.plus(sum));
  store(1, even.plus(odd));
  store(2, even.minus(odd));
}

function four(a: Complex, b: Complex, c: Complex, d: Complex): [Complex, Complex, Complex, Complex] {
  const [evenSum, evenDifference] = [a.plus(c), a.minus(c)];
  const [oddSum, oddDifference] = [b.plus(d), b.minus(d).quarterTurn()];
  return [
    evenSum.plus(oddSum),
    evenDifference.plus(oddDifference),
    evenSum.minus(oddSum),
    evenDifference.minus(oddDifference),
  ];
}

export function dft4(load: Load, store: Store): void {
  const [a, b, c, d] = four(load(0), load(1), load(2), load(3));
  store(0, a);
  store(1, b);
  store(2, c);
  store(3, d);
}

const COS_FIFTH = 0.30901699437494745;
const SIN_FIFTH = 0.9510565162951535;
const COS_TWO_FIFTHS = -0.8090169943749475;
const SIN_TWO_FIFTHS = 0.5877852522924731;

export function dft5(load: Load, store: Store): void {
  const [a, b, c, d, e] = [load(0), load(1), load(2), load(3), load(4)];
  const [outerSum, innerSum, outerDifference, innerDifference] = [b.plus(e), c.plus(d), b.minus(e), c.minus(d)];
  const pair = (r: number, outer: Complex, inner: Complex): void => {
    const even = a.plus(outerSum.scaled(outer.re)).plus(innerSum.scaled(inner.re));
    const odd = outerDifference.scaled(outer.im).plus(innerDifference.scaled(inner.im)).quarterTurn();
    store(r, even.plus(odd));
    store(5 - r, even.minus(odd));
  };
  store(0, a.plus(outerSum).plus(innerSum));
  pair(1, new Complex(COS_FIFTH, SIN_FIFTH), new Complex(COS_TWO_FIFTHS, SIN_TWO_FIFTHS));
  pair(2, new Complex(COS_TWO_FIFTHS, SIN_TWO_FIFTHS), new Complex(COS_FIFTH, -SIN_FIFTH));
}

export function dft8(load: Load, store: Store): void {
  const [even0, even1, even2, even3] = four(load(0), load(2), load(4), load(6));
  const [odd0, odd1, odd2, odd3] = four(load(1), load(3), load(5), load(7));
  const pair = (r: number, even: Complex, odd: Complex): void => {
    store(r, even.plus(odd));
    store(r + 4, even.minus(odd));
  };
  pair(0, even0, odd0);
  pair(1, even1, odd1.eighthTurn());
  pair(2, even2, odd2.quarterTurn());
  pair(3, even3, odd3.eighthTurn().quarterTurn());
}

const COS_SIXTEENTH = 0.9238795325112867;
const SIN_SIXTEENTH = 0.3826834323650898;

export function dft16(load: Load, store: Store): void {
  const column = (k: number): ReturnType<typeof four> => four(load(k), load(k + 4), load(k + 8), load(k + 12));
  const [a, b, c, d] = [column(0), column(1), column(2), column(3)];
  const row = (r: number, [first, second, third, fourth]: ReturnType<typeof four>): void => {
    store(r, first);
    store(r + 4, second);
    store(r + 8, third);
    store(r + 12, fourth);
  };
  const [once, thrice] = [new Complex(COS_SIXTEENTH, -SIN_SIXTEENTH), new Complex(SIN_SIXTEENTH, -COS_SIXTEENTH)];
  row(0, four(a[0], b[0], c[0], d[0]));
  row(1, four(a[1], b[1].times(once), c[1].eighthTurn(), d[1].times(thrice)));
  row(2, four(a[2], b[2].eighthTurn(), c[2].quarterTurn(), d[2].eighthTurn().quarterTurn()));
  row(3, four(a[3], b[3].times(thrice), c[3].eighthTurn().quarterTurn(), d[3].times(once.scaled(-1))));
}
