import type {
  ArithmeticOperator,
  BinaryOperator,
  BitOperator,
  LogicalOperator,
  UnaryOperator,
} from '../../../../format/src/tree/nodes.js';
import { NUMBER_OPERATORS } from '../../../../format/src/tree/operators.js';
import { ts } from './typescript.js';

export function operatorText(kind: ts.SyntaxKind): string {
  return ts.tokenToString(kind) ?? '';
}

export function isNumberOperator(text: string): text is ArithmeticOperator | BitOperator {
  return Object.hasOwn(NUMBER_OPERATORS, text);
}

export function isLogicalOperator(text: string): text is LogicalOperator {
  return text === '&&' || text === '||' || text === '??';
}

export function isUnaryOperator(text: string): text is UnaryOperator {
  return text === '-' || text === '+' || text === '!' || text === '~';
}

/** The tree's spelling of an operator on two values, if it has one. */
export function binaryOperator(text: string): BinaryOperator | undefined {
  if (text === '==' || text === '!=') return `${text}=`;
  const isComparison = ['<', '<=', '>', '>=', '===', '!=='].includes(text);
  return isComparison || isNumberOperator(text) ? (text as BinaryOperator) : undefined;
}
