/** What the operators on numbers give, for constants that are folded in doubles. */
import type { ArithmeticOperator, BitOperator } from './nodes.js';

type Compute = (a: number, b: number) => number;

export const NUMBER_OPERATORS: Readonly<Record<ArithmeticOperator | BitOperator, Compute>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '**': (a, b) => a ** b,
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
  '<<': (a, b) => a << b,
  '>>': (a, b) => a >> b,
  '>>>': (a, b) => a >>> b,
};
