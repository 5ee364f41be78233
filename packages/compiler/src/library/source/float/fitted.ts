// Written by scripts/fit-polynomials.mjs.
import { fma, type f32 } from '../../intrinsics.js';

/** sin r = r + r³·P(r²), for |r| ≤ 0.8. */
export const sineTail = (x: f32): f32 => fma(fma(-0.000195038418, x, 0.00833207741), x, -0.166666538);

/** cos r = 1 + r²·P(r²), for |r| ≤ 0.8. */
export const cosineTail = (x: f32): f32 => fma(fma(fma(0.0000243738486, x, -0.00138865854), x, 0.0416666158), x, -0.5);

/** cos r = 1 − r²/2 + r⁴·P(r²), for |r| ≤ 0.8. */
export const cosineRest = (x: f32): f32 => fma(fma(0.0000244222265, x, -0.00138872233), x, 0.0416666456);

/** tan r = r + r³·P(r²), for |r| ≤ 0.8. */
export const tangentTail = (x: f32): f32 =>
  fma(
    fma(
      fma(fma(fma(fma(0.00460855896, x, -0.000382757367), x, 0.0112098223), x, 0.0211370885), x, 0.0540882647),
      x,
      0.133324087,
    ),
    x,
    0.333333582,
  );

/** asin r = r + r³·P(r²), for |r| ≤ 1/2. */
export const arcSineTail = (x: f32): f32 =>
  fma(fma(fma(fma(0.0421473645, x, 0.0241886489), x, 0.0454691872), x, 0.0749529824), x, 0.166667536);

/** atan r = r + r³·P(r²), for |r| ≤ 1. */
export const arcTangentTail = (x: f32): f32 =>
  fma(
    fma(
      fma(
        fma(
          fma(fma(fma(fma(-0.00177755882, x, 0.0108415438), x, -0.0310391579), x, 0.0578153618), x, -0.0839493126),
          x,
          0.109491825,
        ),
        x,
        -0.142636463,
      ),
      x,
      0.199984893,
    ),
    x,
    -0.333332956,
  );

/** sinh r = r + r³·P(r²), for |r| ≤ 1. */
export const sinhTail = (x: f32): f32 =>
  fma(fma(fma(0.00000281761254, x, 0.0001983603), x, 0.00833335053), x, 0.166666672);

/** tanh r = r + r³·P(r²), for |r| ≤ 0.625. */
export const tanhTail = (x: f32): f32 =>
  fma(fma(fma(fma(-0.0057040425, x, 0.0206378624), x, -0.0537391566), x, 0.133314312), x, -0.333332807);

/** exp r = 1 + r + r²·P(r), for |r| ≤ 0.35. */
export const expTail = (x: f32): f32 =>
  fma(fma(fma(fma(0.00139475928, x, 0.0083698649), x, 0.041666247), x, 0.166665092), x, 0.5);

/** log(1 + r) = r + r²·P(r), for √½ ≤ 1 + r ≤ √2. */
export const logTail = (x: f32): f32 =>
  fma(
    fma(
      fma(
        fma(
          fma(fma(fma(fma(-0.0762108117, x, 0.129093677), x, -0.132451788), x, 0.141810402), x, -0.166087598),
          x,
          0.200020149,
        ),
        x,
        -0.250015974,
      ),
      x,
      0.333333254,
    ),
    x,
    -0.499999881,
  );

/** log2((1 + r) / (1 − r)) = 2r / ln 2 + r³·P(r²), for |r| ≤ 0.1717. */
export const log2RatioTail = (x: f32): f32 =>
  fma(fma(fma(0.340295821, x, 0.411701947), x, 0.577082932), x, 0.961796701);

// π/2, in parts of 12, 12, 12 and 24 bits.
export const HALF_PI_1 = 1.57080078125;
export const HALF_PI_2 = -0.000004453584551811218;
export const HALF_PI_3 = -8.706138032721356e-10;
export const HALF_PI_4 = 6.223371969669989e-14;

// 2/π, in parts of 29, 29 and 53 bits.
export const TWO_OVER_PI_1 = 0.6366197727620602;
export const TWO_OVER_PI_2 = -3.9447882200366324e-10;
export const TWO_OVER_PI_3 = -3.260751408868143e-19;

// ln 2, in parts of 12 and 24 bits.
export const LN2_1 = 0.693115234375;
export const LN2_2 = 0.00003194618329871446;

// 2 / ln 2, in parts of 12 and 24 bits.
export const TWO_OVER_LN2_1 = 2.8857421875;
export const TWO_OVER_LN2_2 = -0.0003521057078614831;

// log10 2, in parts of 12 and 24 bits.
export const LOG10_2_1 = 0.301025390625;
export const LOG10_2_2 = 0.000004605039066518657;

// The binary digits of 2^-11 / 2π.
export const TURN_DIGITS_1 = 0x517cc;
export const TURN_DIGITS_2 = 0x1b727220;
export const TURN_DIGITS_3 = 0xa94fe13a;
export const TURN_DIGITS_4 = 0xbe8fa9a6;
export const TURN_DIGITS_5 = 0xee06db14;
export const TURN_DIGITS_6 = 0xacc9e21c;
export const TURN_DIGITS_7 = 0x820ff28b;
