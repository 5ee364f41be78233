import { constant, TRUE } from '../../ir/build.js';
import type { Type } from '../../ir/nodes.js';
import { sameExpr } from '../../ir/same.js';
import { fitsType, isFloat, isInteger, toType } from '../../ir/types.js';
import { argsOf, is, offsetOf, type Rule, type Rules } from './rule.js';

const integer =
  (rule: Rule): Rule =>
  (node, make) =>
    isInteger(node.args[0].type) && rule(node, make);
const float =
  (rule: Rule): Rule =>
  (node, make) =>
    isFloat(node.type) && rule(node, make);

const allOnes = (type: Type): number => toType(-1, type);

const joinOffsets: Rule = (node, make) => {
  const outer = offsetOf(node);
  const inner = outer && offsetOf(outer[0]);
  if (!inner) return undefined;
  const sum = inner[1] + outer[1];
  return (
    fitsType(Math.abs(sum), node.type) && make.op(sum < 0 ? 'sub' : 'add', inner[0], constant(node.type, Math.abs(sum)))
  );
};

const joinFactors: Rule = ({ args: [a, b], type }, make) => {
  const [base, factor] = argsOf(a, 'mul') ?? [];
  if (factor?.kind !== 'const' || b.kind !== 'const') return undefined;
  return fitsType(factor.value * b.value, type) && make.op('mul', base, constant(type, factor.value * b.value));
};

/** The reciprocal must be exact, and normal even in float32, since a GPU may flush it otherwise. */
const multiplyByReciprocal: Rule = ({ args: [a, b], type }, make) => {
  if (b.kind !== 'const') return undefined;
  const exponent = Math.round(Math.log2(Math.abs(b.value)));
  return (
    Math.abs(exponent) <= 126 && 2 ** exponent === Math.abs(b.value) && make.op('mul', a, constant(type, 1 / b.value))
  );
};

export const ARITHMETIC_RULES: Rules = [
  [
    ['add', 'mul', 'and', 'or', 'xor', 'min', 'max', 'addFits', 'mulFits'],
    integer(({ op, args: [a, b] }, make) => a.kind === 'const' && make.op(op, b, a)),
  ],
  [['add', 'sub', 'or', 'xor', 'shl', 'shr'], integer(({ args: [a, b] }) => is(b, 0) && a)],
  [['mul', 'and'], integer(({ args: [, b] }) => is(b, 0) && b)],
  [['shl', 'shr'], integer(({ args: [a] }) => is(a, 0) && a)],
  [['mul', 'div'], ({ args: [a, b] }) => is(b, 1) && a],
  [['rem'], integer(({ args: [, b], type }) => is(b, 1) && constant(type, 0))],
  [['and'], integer(({ args: [a, b], type }) => is(b, allOnes(type)) && a)],
  [['or'], integer(({ args: [, b], type }) => is(b, allOnes(type)) && b)],
  [['sub', 'xor'], integer(({ args: [a, b], type }) => sameExpr(a, b) && constant(type, 0))],
  [['and', 'or', 'min', 'max'], ({ args: [a, b] }) => sameExpr(a, b) && a],
  [['add', 'sub'], integer(joinOffsets)],
  [['mul'], integer(joinFactors)],
  [['neg', 'not'], ({ op, args: [a] }) => argsOf(a, op)?.[0]],
  [['abs'], ({ args: [a], type }) => (type === 'u32' || argsOf(a, 'abs')) && a],
  [['addFits', 'subFits', 'mulFits'], ({ op, args: [, b] }) => (is(b, 0) || (op === 'mulFits' && is(b, 1))) && TRUE],

  // `x + 0` is not `x` for −0, and `x * 0` is not 0 for NaN.
  [['add'], float(({ args: [a, b] }) => (is(b, -0) ? a : is(a, -0) && b))],
  [['sub'], float(({ args: [a, b] }) => is(b, 0) && a)],
  [['mul'], float(({ args: [a, b] }) => is(a, 1) && b)],
  [['div', 'divExact'], float(multiplyByReciprocal)],
  [['pow'], ({ args: [a, b] }) => is(b, 1) && a],
];
