/** Expressions, in JavaScript's order of evaluation. */
import type { BinaryOperator, Expression, LogicalOperator, Spread } from '../../../../format/src/tree/nodes.js';
import { numberOf } from '../../../../format/src/tree/walk.js';
import {
  allocate,
  allocateBigInts,
  binaryOnBigInts,
  callMember,
  callOnBigInts,
  callTextMethod,
  compareTexts,
  countUp,
  createArrayLiteral,
  hasCode,
  isInstance,
  joinMessage,
  objectLiteral,
  oneAsBigInt,
  repeated,
  textOf,
} from '../features.js';
import { isLiteral, type Cell } from '../flat.js';
import { callBuiltin } from './builtins.js';
import { callValue } from './functions/calls.js';
import type { Expansion } from './expansion.js';
import { inputArray, inputValue, tableValue } from './inputs.js';
import { getData, getElement, getMember, lengthOf, spreadElements } from './objects/members.js';
import { bindPattern, orElse, resolvePlace } from './patterns.js';
import { areEqual, compute, toCondition, toNumber, toScalar, unwrap } from './scalars.js';
import { bind, either, meetScalar } from './slots.js';
import {
  ifPresent,
  isBigInt,
  isTuple,
  LONGEST_TUPLE,
  NOTHING,
  OMITTED,
  scalar,
  UNDEFINED,
  type Key,
  type Value,
} from './values.js';

type Node<Kind extends Expression['kind']> = Extract<Expression, { kind: Kind }>;

function binary(x: Expansion, operator: BinaryOperator, left: Value, right: Value): Value {
  if (operator !== '===' && operator !== '!==') {
    const [a, b] = [unwrap(x, left), unwrap(x, right)];
    if (isBigInt(a) || isBigInt(b)) return binaryOnBigInts(x, operator, a, b);
    if (a.kind === 'text' && b.kind === 'text' && /^[<>]=?$/.test(operator))
      return scalar(compute(x, operator, compareTexts(x, a, b), x.literal(0)));
    return scalar(compute(x, operator, toNumber(x, a), toNumber(x, b)));
  }
  const equal = areEqual(x, left, right);
  return scalar(operator === '===' ? equal : compute(x, '!', equal));
}

const mayBeAbsent = ({ kind }: Value): boolean => kind === 'optional' || kind === 'undefined';

/** For BigInts, `(a * b) % m` is one operation, since the product alone may not fit. */
function remainderOfProduct(x: Expansion, node: Node<'binary'>, product: Node<'binary'>): Value {
  const [a, b] = [evaluate(x, product.left), evaluate(x, product.right)];
  const plain = isBigInt(a) && isBigInt(b) ? undefined : binary(x.at(product.at), '*', a, b);
  const divisor = evaluate(x, node.right);
  x.at(node.at);
  if (!plain && isBigInt(divisor)) return callOnBigInts(x, 'multiplyModulo', a, b, divisor);
  return binary(x, '%', plain ?? a, divisor);
}

function evaluateBinary(x: Expansion, node: Node<'binary'>): Value {
  const { operator, left, tellsNull } = node;
  if (operator === '%' && left.kind === 'binary' && left.operator === '*') return remainderOfProduct(x, node, left);
  const sides = [evaluate(x, left), evaluate(x, node.right)];
  if (tellsNull && sides.every(mayBeAbsent) && !(tellsNull === 'undefined' && sides.includes(OMITTED)))
    return x.at(node.at).refuse('null-or-undefined');
  return binary(x.at(node.at), operator, sides[0], sides[1]);
}

function arrayLiteral(x: Expansion, node: Node<'array'>): Value {
  const [only] = node.items;
  const source = node.items.length === 1 && only.kind === 'spread' && unwrap(x, evaluate(x, only.value));
  const length = source && source.kind === 'array' && lengthOf(x, source);
  if (length && !isLiteral(length)) return callBuiltin(x.at(node.at), x.key(node), 'Array.from', [source]);
  const items = source ? spreadElements(x, source, x.key(only)) : evaluateList(x, node.items);
  return createArrayLiteral(x.at(node.at), x.key(node), items, node.host);
}

function choose(x: Expansion, key: Key, test: Cell, then: () => Value, otherwise: () => Value): Value {
  if (isLiteral(test)) return test.value ? then() : otherwise();
  return either(x, key, test, then, otherwise);
}

function logical(x: Expansion, key: Key, operator: LogicalOperator, left: Value, right: () => Value): Value {
  if (operator === '??') return orElse(x, key, left, right);
  const test = toCondition(x, left);
  if (operator === '||') return choose(x, key, test, () => ifPresent(left), right);
  // An object is only falsy when it is absent.
  return choose(x, key, test, right, () =>
    left.kind === 'optional' && left.value.kind !== 'scalar' && left.value.kind !== 'text' && !isBigInt(left)
      ? UNDEFINED
      : left,
  );
}

function assignment(x: Expansion, node: Node<'assign'>): Value {
  const { target, operator } = node;
  if (target.kind === 'arrayPattern' || target.kind === 'objectPattern') {
    const value = evaluate(x, node.value);
    bindPattern(x, target, value, false);
    return value;
  }
  const reference = resolvePlace(x, target);
  const store = (value: Value): Value => {
    reference.set(value);
    return value;
  };
  if (!operator) {
    const before = node === x.discarded ? x.aliasing.now : Infinity;
    const value = evaluate(x, node.value);
    x.assignedSince = before;
    store(value);
    x.assignedSince = Infinity;
    return value;
  }
  const old = reference.get();
  if (operator === '&&' || operator === '||' || operator === '??') {
    return logical(x, x.key(node), operator, old, () => store(evaluate(x, node.value)));
  }
  const right = evaluate(x, node.value);
  return store(binary(x.at(node.at), operator, old, right));
}

function update(x: Expansion, node: Node<'update'>): Value {
  const reference = resolvePlace(x, node.target);
  const value = reference.get();
  if (isBigInt(value)) {
    const next = binaryOnBigInts(x.at(node.at), node.operator, value, oneAsBigInt(x));
    reference.set(next);
    return node.prefix ? next : value;
  }
  const old = toNumber(x, value);
  const next = compute(x.at(node.at), node.operator, old, x.literal(1));
  reference.set(scalar(next));
  return scalar(node.prefix ? next : old);
}

function unary(x: Expansion, { operator, operand, at }: Node<'unary'>): Value {
  if (operator === '!') return scalar(compute(x, '!', evaluateCondition(x, operand)));
  const value = evaluate(x, operand);
  if (operator !== '+' && isBigInt(value)) return callOnBigInts(x.at(at), operator === '-' ? 'negate' : 'not', value);
  const cell = toNumber(x, value);
  return scalar(operator === '+' ? cell : compute(x.at(at), operator === '-' ? 'neg' : '~', cell));
}

function evaluateList(x: Expansion, items: readonly (Expression | Spread)[]): Value[] {
  return items.flatMap((item) =>
    item.kind === 'spread' ? spreadElements(x, evaluate(x, item.value), x.key(item)) : [evaluate(x, item)],
  );
}

/** `Math.max(...array)`, where the array may have any length. */
function spreadExtreme(x: Expansion, op: 'min' | 'max', item: Spread): Value[] {
  const [array, key] = [unwrap(x, evaluate(x, item.value)), x.key(item)];
  const length = lengthOf(x, array);
  if (!length || isTuple(array) || (isLiteral(length) && length.value <= LONGEST_TUPLE))
    return spreadElements(x, array, key);
  const elementAt = (index: Cell): Cell => toNumber(x, getElement(x, array, index, key));
  const extreme = x.define('merge');
  x.assign(extreme, isLiteral(length) ? elementAt(x.literal(0)) : x.literal(op === 'min' ? Infinity : -Infinity));
  countUp(x, x.literal(0), length, (index) =>
    x.assign(extreme, compute(x, op, x.define('copy', [extreme]), elementAt(index))),
  );
  return [scalar(x.define('copy', [extreme]))];
}

function allocation(x: Expansion, node: Node<'allocate'>, isFilled = false): Value {
  const from = unwrap(x, evaluate(x, node.from));
  const { element, encoded } = node;
  if (encoded && encoded !== 'Float16Array') return allocateBigInts(x.at(node.at), x.key(node), from, encoded);
  return allocate(x.at(node.at), x.key(node), from, encoded ? 'f16' : element, isFilled);
}

function builtin(x: Expansion, node: Node<'builtin'>): Value {
  const extreme = node.name === 'Math.min' ? 'min' : node.name === 'Math.max' ? 'max' : undefined;
  const [first] = node.args;
  const fillsNew =
    node.name === 'Array.fill' &&
    node.args.length === 2 &&
    first.kind === 'allocate' &&
    !first.element &&
    !first.encoded;
  const args = node.args.flatMap((item) => {
    if (fillsNew && item === first) return allocation(x, first, true);
    return extreme && item.kind === 'spread' ? spreadExtreme(x, extreme, item) : evaluateList(x, [item]);
  });
  if (fillsNew && args.length === 2 && args[1].kind !== 'scalar')
    return repeated(x.at(node.at), x.key(node), args[0], args[1]);
  // Without types, the front end cannot tell a class's `set` or `map` from an array's.
  const [owner, method] = node.name.split('.');
  const self = owner === 'Array' && args[0]?.kind === 'optional' ? args[0].value : args[0];
  if (owner === 'Array' && self && hasCode(x, self, method))
    return callMethod(x.at(node.at), node, unwrap(x, args[0]), method, args.slice(1));
  return callBuiltin(x.at(node.at), x.key(node), node.name, args);
}

function callMethod(x: Expansion, node: object, self: Value, key: string, args: readonly Value[]): Value {
  if (self.kind === 'text') return callTextMethod(x, x.key(node), self, key, args);
  const otherwise = (): Value => callValue(x, node, getData(x, self, key, x.key(node)), args);
  return callMember(x, self, key, { role: 'method', node, args, otherwise });
}

function call(x: Expansion, node: Node<'call'>): Value {
  const { callee } = node;
  const self = callee.kind === 'member' ? unwrap(x, evaluate(x, callee.object)) : undefined;
  if (self && callee.kind === 'member' && (self.kind === 'text' || hasCode(x, self, callee.key))) {
    const args = evaluateList(x, node.args);
    return callMethod(x.at(node.at), node, self, callee.key, args);
  }
  const value =
    self && callee.kind === 'member' ? getMember(x.at(callee.at), self, callee.key, callee) : evaluate(x, callee);
  const args = evaluateList(x, node.args);
  return callValue(x.at(node.at), node, value, args);
}

function typeOf(x: Expansion, key: Key, value: Value): Value {
  switch (value.kind) {
    case 'nothing':
      return value;
    case 'optional':
      return choose(
        x,
        key,
        value.present,
        () => typeOf(x, key, value.value),
        () => textOf(x, 'undefined'),
      );
    case 'scalar':
      return textOf(x, value.cell.boolean ? 'boolean' : 'number');
    case 'text':
    case 'message':
      return textOf(x, 'string');
    case 'undefined':
      return textOf(x, 'undefined');
    default:
      if (isBigInt(value)) return textOf(x, 'bigint');
      return textOf(x, value.kind === 'function' || value.kind === 'functions' ? 'function' : 'object');
  }
}

function log(x: Expansion, node: Node<'log'>): Value {
  const passed = node.unless ? evaluateCondition(x, node.unless) : x.literal(false);
  const parts = node.parts.map((part) => (typeof part === 'string' ? part : toScalar(x, evaluate(x, part))));
  x.at(node.at).branch(
    passed,
    () => {},
    () => x.emit({ kind: 'log', level: node.unless ? 'assert' : 'log', parts }),
  );
  return UNDEFINED;
}

export function evaluate(x: Expansion, node: Expression): Value {
  if ('at' in node) x.at(node.at);
  switch (node.kind) {
    case 'number':
      return scalar(x.literal(numberOf(node.value)));
    case 'boolean':
      return scalar(x.literal(node.value));
    case 'undefined':
      return UNDEFINED;
    case 'text':
      return typeof node.value === 'string'
        ? textOf(x, node.value)
        : { kind: 'text', units: inputArray(x, node.value) };
    case 'message':
      return joinMessage(x, node.pieces);
    case 'linked':
      x.isOpen = true;
      return NOTHING;
    case 'typeof': {
      const value = evaluate(x, node.operand);
      if (node.tellsNull && mayBeAbsent(value) && value !== OMITTED) return x.at(node.at).refuse('null-or-undefined');
      return typeOf(x, x.key(node), value);
    }
    case 'instanceof':
      return scalar(isInstance(x, evaluate(x, node.operand), node.class));
    case 'input':
      return inputValue(x, node.id);
    case 'variable':
    case 'member':
    case 'index':
      return resolvePlace(x, node).get();
    case 'records': {
      const columns = Object.entries(node.columns).map(([key, id]) => [key, inputArray(x, id)] as const);
      return { kind: 'records', name: node.name, columns: new Map(columns) };
    }
    case 'rows':
      return { kind: 'rows', name: node.name, data: inputArray(x, node.data), bounds: inputArray(x, node.bounds) };
    case 'table':
      return tableValue(x, node);
    case 'function':
      return { kind: 'function', id: node.id, scope: x.frame.scope, own: { steps: x.steps, functions: new Map() } };
    case 'unary':
      return unary(x, node);
    case 'binary':
      return evaluateBinary(x, node);
    case 'logical':
      return logical(x, x.key(node), node.operator, evaluate(x, node.left), () => evaluate(x, node.right));
    case 'conditional':
      return choose(
        x,
        x.key(node),
        evaluateCondition(x, node.test),
        () => evaluate(x, node.then),
        () => evaluate(x, node.else),
      );
    case 'sequence':
      for (const item of node.items.slice(0, -1)) evaluateEffects(x, item);
      return evaluate(x, node.items[node.items.length - 1]);
    case 'assign':
      return assignment(x, node);
    case 'update':
      return update(x, node);
    case 'object':
      return objectLiteral(x, node);
    case 'array':
      return arrayLiteral(x, node);
    case 'allocate':
      return allocation(x, node);
    case 'call':
      return call(x, node);
    case 'builtin':
      return builtin(x, node);
    case 'annotate': {
      const value = evaluate(x, node.value);
      return bind(x.at(node.at), value, '', node.annotation);
    }
    case 'log':
      return log(x, node);
  }
}

/** Only the truth of the value matters, so the sides of `&&` and `||` may be of different sorts. */
export function evaluateCondition(x: Expansion, node: Expression): Cell {
  if (node.kind !== 'logical' || node.operator === '??') return toCondition(x, evaluate(x, node));
  const left = evaluateCondition(x, node.left);
  const decided = node.operator === '||';
  if (isLiteral(left)) return Boolean(left.value) === decided ? left : evaluateCondition(x, node.right);
  return meetScalar(x, true, (give) => {
    give(x.literal(decided));
    x.branch(decided ? compute(x, '!', left) : left, () => give(evaluateCondition(x, node.right)));
  });
}

/** The value is not wanted, as in a minifier's `done || step()`. */
export function evaluateEffects(x: Expansion, node: Expression): void {
  if (node.kind === 'sequence') {
    for (const item of node.items) evaluateEffects(x, item);
  } else if (node.kind === 'conditional') {
    x.branch(
      evaluateCondition(x, node.test),
      () => evaluateEffects(x, node.then),
      () => evaluateEffects(x, node.else),
    );
  } else if (node.kind === 'logical' && node.operator !== '??') {
    const left = evaluateCondition(x, node.left);
    x.branch(node.operator === '&&' ? left : compute(x, '!', left), () => evaluateEffects(x, node.right));
  } else {
    x.discarded = node;
    evaluate(x, node);
  }
}
