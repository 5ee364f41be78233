/** Ways to write one loop, and one guard. */
import type { Dice } from '../support/dice.js';

/** Runs `body` once for each `k` from `from` up to `to`. The counter `c` is declared outside, so that later code can read it. */
type Spelling = (from: string, to: string, body: string) => string;

export const UPWARDS: Readonly<Record<string, Spelling>> = {
  '<': (from, to, body) => `for (c = ${from}; c < ${to}; c++) { const k = c; ${body} }`,
  '>': (from, to, body) => `for (c = ${from}; ${to} > c; c += 1) { const k = c; ${body} }`,
  '<=': (from, to, body) => `for (c = ${from}; c <= ${to} - 1; ++c) { const k = c; ${body} }`,
  'from one': (from, to, body) => `for (c = ${from} + 1; c <= ${to}; c = c + 1) { const k = c - 1; ${body} }`,
  difference: (from, to, body) => `for (c = ${from}; ${to} - c > 0; c++) { const k = c; ${body} }`,
  '!==': (from, to, body) => `for (c = ${from}; c !== ${to}; c++) { const k = c; ${body} }`,
  while: (from, to, body) => `c = ${from}; while (c < ${to}) { const k = c++; ${body} }`,
  '++c': (from, to, body) => `c = ${from} - 1; while (++c < ${to}) { const k = c; ${body} }`,
  'do…while': (from, to, body) => `c = ${from}; do { const k = c; ${body} } while (++c < ${to});`,
  'do…while <=': (from, to, body) => `c = ${from}; do { const k = c++; ${body} } while (c <= ${to} - 1);`,
  'do…while !==': (from, to, body) => `c = ${from}; do { const k = c; ${body} } while (++c !== ${to});`,
  break: (from, to, body) => `for (c = ${from}; ; c++) { if (c >= ${to}) break; const k = c; ${body} }`,
  'break ===': (from, to, body) => `c = ${from}; while (true) { if (c === ${to}) break; const k = c++; ${body} }`,
  '+ 1 <': (from, to, body) => `for (c = ${from}; c + 1 < ${to} + 1; c++) { const k = c; ${body} }`,
  '&&': (from, to, body) => `for (c = ${from}; c < ${to} + 3 && c < ${to}; c++) { const k = c; ${body} }`,
  '&& <=': (from, to, body) => `c = ${from}; while (c <= ${to} && c < ${to}) { const k = c++; ${body} }`,
  'second bound': (from, to, body) =>
    `for (c = ${from}; c < this.a.length; c++) { if (c >= ${to}) break; const k = c; ${body} }`,
  'for…of': (from, to, body) =>
    `c = ${from}; for (const _ of this.a.subarray(${from}, ${to})) { const k = c++; ${body} }`,
};

export const DOWNWARDS: Readonly<Record<string, Spelling>> = {
  '>= 0': (from, to, body) => `for (c = ${to} - 1; c >= ${from}; c--) { const k = c; ${body} }`,
  'c-- >': (from, to, body) => `c = ${to}; while (c-- > ${from}) { const k = c; ${body} }`,
  'c-- !==': (from, to, body) => `for (c = ${to}; c-- !== ${from}; ) { const k = c; ${body} }`,
  '&& >': (from, to, body) => `for (c = ${to} - 1; c >= ${from} && c > -9; c--) { const k = c; ${body} }`,
  '--c': (from, to, body) => `c = ${to}; while (--c >= ${from}) { const k = c; ${body} }`,
  'do…while c--': (from, to, body) => `c = ${to} - 1; do { const k = c; ${body} } while (c-- > ${from});`,
};

export const SPELLINGS = { ...UPWARDS, ...DOWNWARDS };

export function lessThan(dice: Dice, a: string, b: string): string {
  return dice.pick([
    `${a} < ${b}`,
    `${b} > ${a}`,
    `${a} + 1 <= ${b}`,
    `${a} <= ${b} - 1`,
    `${a} - ${b} < 0`,
    `!(${a} >= ${b})`,
    `${b} - ${a} >= 1`,
  ]);
}

export function equal(dice: Dice, a: string, b: string): string {
  return dice.pick([
    `${a} === ${b}`,
    `${b} === ${a}`,
    `${a} - ${b} === 0`,
    `${a} + 1 === ${b} + 1`,
    `!(${a} !== ${b})`,
  ]);
}
