/**
 * BigInt in the kernel language. A kernel that uses one gets the functions that it needs in its own tree.
 *
 * A value is its low 64 bits, and a sign that stands for all the others. `exact` is false once the others hold more than
 * a sign. The low bits are right even then, so a hash may overflow freely until a mask, `asUintN` or a store cuts it.
 * Only an operation that needs the whole value faults. For such a value, `negative` only says that it may be.
 */
export const BIGINT_FILE = '/node_modules/runwide/bigint.js';

export const BIGINT_TEXT = `
const OVERFLOW = 'a BigInt does not fit in 64 bits. Cut it with BigInt.asUintN(64, x) or BigInt.asIntN(64, x).';
export const make = (high, low, negative, exact) => ({ $bigint: true, high: high >>> 0, low: low >>> 0, negative, exact });
export const whole = (a) => (__require(a.exact, OVERFLOW), a);
const isZero = (a) => (a.high | a.low) === 0 && !a.negative;
const isBelow = (a, b) => a.high < b.high || (a.high === b.high && a.low < b.low);
const fill = (a) => (a.negative ? -1 : 0);

export const load = (high, low, signed) => make(high, low, signed && high >>> 31 === 1, true);
export const isTrue = (a) => !isZero(whole(a));

function sum(a, b, carry) {
  const low = (a.low + b.low + carry) >>> 0;
  const high = (a.high + b.high + (((a.low & b.low) | ((a.low | b.low) & ~low)) >>> 31)) >>> 0;
  const top = fill(a) + fill(b) + (((a.high & b.high) | ((a.high | b.high) & ~high)) >>> 31);
  const negative = a.exact && b.exact ? top < 0 : a.negative || b.negative;
  return make(high, low, negative, a.exact && b.exact && top >= -1 && top <= 0);
}
export const not = (a) => make(~a.high, ~a.low, !a.negative || !a.exact, a.exact);
export const add = (a, b) => sum(a, b, 0);
export const subtract = (a, b) => sum(a, not(b), 1);
export const negate = (a) => sum(make(0, 0, false, true), not(a), 1);
const withSign = (a, negative) => (negative ? negate(a) : a);
const magnitude = (a) => withSign(a, a.negative);

function highProduct(a, b) {
  const inner = (Math.imul(a >>> 16, b & 65535) + (Math.imul(a & 65535, b & 65535) >>> 16)) >>> 0;
  const outer = (Math.imul(a & 65535, b >>> 16) + (inner & 65535)) >>> 0;
  return (Math.imul(a >>> 16, b >>> 16) + (inner >>> 16) + (outer >>> 16)) >>> 0;
}
const highOfProduct = (a, b) => (highProduct(a.low, b.low) + Math.imul(a.high, b.low) + Math.imul(a.low, b.high)) >>> 0;

export function multiply(a, b) {
  const [x, y] = [magnitude(a), magnitude(b)];
  const beyond = highProduct(x.high, y.low) | highProduct(x.low, y.high);
  const fits = (x.high === 0 || y.high === 0) && beyond === 0 && highOfProduct(x, y) >= highProduct(x.low, y.low);
  const negative = a.exact && b.exact ? a.negative !== b.negative && !isZero(a) && !isZero(b) : a.negative || b.negative;
  return make(highOfProduct(a, b), Math.imul(a.low, b.low), negative, x.exact && y.exact && fits);
}

function divideMagnitudes(a, b) {
  const [x, y] = [whole(magnitude(a)), whole(magnitude(b))];
  if (isZero(y)) throw new RangeError('Division by zero');
  let [high, low, restHigh, restLow] = [x.high, x.low, 0, 0];
  if ((x.high | y.high) === 0) {
    restLow = (x.low % y.low) >>> 0;
    low = (x.low / y.low) >>> 0;
  } else {
    for (let bit = 0; bit < 64; bit++) {
      const overflows = restHigh >>> 31 === 1;
      restHigh = ((restHigh << 1) | (restLow >>> 31)) >>> 0;
      restLow = ((restLow << 1) | (high >>> 31)) >>> 0;
      high = ((high << 1) | (low >>> 31)) >>> 0;
      low = (low << 1) >>> 0;
      if (overflows || !isBelow({ high: restHigh, low: restLow }, y)) {
        restHigh = (restHigh - y.high - (restLow < y.low ? 1 : 0)) >>> 0;
        restLow = (restLow - y.low) >>> 0;
        low = (low | 1) >>> 0;
      }
    }
  }
  return [make(high, low, false, true), make(restHigh, restLow, false, true)];
}
export const divide = (a, b) => withSign(divideMagnitudes(a, b)[0], a.negative !== b.negative);
export const remainder = (a, b) => withSign(divideMagnitudes(a, b)[1], a.negative);

/** The product may have 128 bits, so it is built up modulo the divisor. */
export function multiplyModulo(a, b, m) {
  const product = multiply(a, b);
  const [fits, size] = [product.exact, magnitude(m)];
  const rest = divideMagnitudes(fits ? product : a, m)[1];
  const addModulo = (x, y) => (isBelow(x, subtract(size, y)) ? add(x, y) : subtract(x, subtract(size, y)));
  let result = rest;
  if (!fits) {
    const factor = whole(magnitude(b));
    result = make(0, 0, false, true);
    for (let bit = 63; bit >= 0; bit--) {
      result = addModulo(result, result);
      if (((bit >= 32 ? factor.high : factor.low) >>> bit) & 1) result = addModulo(result, rest);
    }
  }
  return withSign(result, product.negative);
}

export function power(a, b) {
  if (whole(b).negative) throw new RangeError('Exponent must be non-negative');
  let [result, square] = [make(0, 1, false, true), a];
  for (let rest = b; !isZero(rest); rest = right(rest, 1)) {
    if (rest.low & 1) result = multiply(result, square);
    square = multiply(square, square);
  }
  return result;
}

const cuts = (a) => a.exact && !a.negative;
export const and = (a, b) =>
  make(a.high & b.high, a.low & b.low, a.negative && b.negative, (a.exact && b.exact) || cuts(a) || cuts(b));
export const or = (a, b) => make(a.high | b.high, a.low | b.low, a.negative || b.negative, a.exact && b.exact);
export const xor = (a, b) =>
  make(a.high ^ b.high, a.low ^ b.low, a.exact && b.exact ? a.negative !== b.negative : a.negative || b.negative, a.exact && b.exact);

function right(a, count) {
  const top = fill(a);
  const [high, low] = [count >= 32 ? top : a.high | 0, count >= 64 ? top : count >= 32 ? a.high | 0 : a.low | 0];
  return make((high >>> count) | ((top << 1) << ~count), (low >>> count) | ((high << 1) << ~count), a.negative, a.exact);
}
function left(a, count) {
  const [high, low] = [count >= 64 ? 0 : count >= 32 ? a.low | 0 : a.high | 0, count >= 32 ? 0 : a.low | 0];
  const moved = make((high << count) | ((low >>> 1) >>> ~count), low << count, a.negative, true);
  const back = right(moved, count);
  return make(moved.high, moved.low, a.negative, a.exact && back.high === a.high && back.low === a.low && (count < 64 || isZero(a)));
}
function countOf(b) {
  const size = whole(magnitude(b));
  return size.high !== 0 || size.low > 64 ? 64 : size.low | 0;
}
export const shiftLeft = (a, b) => (b.negative ? right(whole(a), countOf(b)) : left(a, countOf(b)));
export const shiftRight = (a, b) => (b.negative ? left(a, countOf(b)) : right(whole(a), countOf(b)));

export function compare(a, b) {
  if (whole(a).negative !== whole(b).negative) return a.negative ? -1 : 1;
  return isBelow(a, b) ? -1 : isBelow(b, a) ? 1 : 0;
}

function cut(bits, a, signed) {
  __require(bits >= 0 && bits <= 64, 'a BigInt is cut to more than 64 bits. Use 64 or fewer.');
  const spare = 64 - (bits | 0);
  const moved = left(a, spare);
  return right(load(moved.high, moved.low, signed), spare);
}
export const asUintN = (bits, a) => cut(bits, a, false);
export const asIntN = (bits, a) => cut(bits, a, true);

/** The remainder by a power of two, which needs only the sign and the low bits. */
export function lowBits(bits, a) {
  __require(a.exact || !a.negative, OVERFLOW);
  return withSign(cut(bits, magnitude(a), false), a.negative);
}

export function toNumber(a) {
  const size = whole(magnitude(a));
  const value = size.high * 4294967296 + size.low;
  return a.negative ? -value : value;
}
export function compared(x) {
  __require(Number.isInteger(x), 'a BigInt is compared with a fraction. Convert it with Number().');
  const size = Math.abs(x);
  return withSign(make(Math.floor(size / 4294967296), size, false, size < 18446744073709551616), x < 0);
}
export function fromNumber(x) {
  if (!Number.isInteger(x)) throw new RangeError('The number ' + x + ' cannot be converted to a BigInt because it is not an integer');
  return whole(compared(x));
}
`;
