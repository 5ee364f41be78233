/** Converts statements. */
import type { Statement } from '../../../../format/src/tree/nodes.js';
import { checkCase } from './absence.js';
import type { Frame } from './builder.js';
import { convertExpression } from './expressions.js';
import { convertClosure } from './functions.js';
import { convertThrow } from './messages.js';
import { convertCondition } from './optional.js';
import { convertDeclarations, convertName, convertTarget, isVar, variablePlace } from './patterns.js';
import { aliasOf } from '../resolve/names.js';
import { forEachDescendant, hasBody, symbolOf } from '../source/syntax.js';
import { ts } from '../source/typescript.js';

type Labels = { labels?: string[] };

const ERASED = new Set([
  ts.SyntaxKind.EmptyStatement,
  ts.SyntaxKind.InterfaceDeclaration,
  ts.SyntaxKind.TypeAliasDeclaration,
  ts.SyntaxKind.EnumDeclaration,
  // Hoisted by `convertStatements`.
  ts.SyntaxKind.FunctionDeclaration,
]);

const UNSUPPORTED = new Map([
  [ts.SyntaxKind.ForInStatement, '`for…in`'],
  [ts.SyntaxKind.ClassDeclaration, 'a class declaration'],
]);

function hoistFunction(frame: Frame, node: ts.Statement): Statement[] {
  if (!ts.isFunctionDeclaration(node) || !node.name || !hasBody(node)) return [];
  const target = variablePlace(frame, node.name);
  return [{ kind: 'declare', target, value: convertClosure(frame, node), at: target.at }];
}

export function convertStatements(frame: Frame, nodes: readonly ts.Statement[]): Statement[] {
  return [
    ...nodes.flatMap((node) => hoistFunction(frame, node)),
    ...nodes.flatMap((node) => convertStatement(frame, node)),
  ];
}

function convertBody(frame: Frame, node: ts.Statement): Statement[] {
  return convertStatements(frame, ts.isBlock(node) ? node.statements : [node]);
}

function convertStatement(frame: Frame, node: ts.Statement, labels: string[] = []): Statement[] {
  return frame.builder.unlessRefused(frame, node, () =>
    frame.builder.nested(frame, node, () => {
      if (ts.isLabeledStatement(node)) return convertStatement(frame, node.statement, [...labels, node.label.text]);
      const labelled: Labels = labels.length > 0 ? { labels } : {};
      if (ts.isIterationStatement(node, false) && !ts.isForInStatement(node))
        return [convertLoop(frame, node, labelled)];
      if (ts.isSwitchStatement(node)) return [convertSwitch(frame, node, labelled)];
      if (ts.isBlock(node)) return [{ kind: 'block', body: convertBody(frame, node), ...labelled }];
      const body = convertSimple(frame, node);
      return labelled.labels ? [{ kind: 'block', body, ...labelled }] : body;
    }),
  );
}

function convertSimple(frame: Frame, node: ts.Statement): Statement[] {
  if (ERASED.has(node.kind)) return [];
  if (ts.isVariableStatement(node)) return convertDeclarations(frame, node.declarationList);
  if (ts.isThrowStatement(node)) return [convertThrow(frame, node)];
  if (ts.isIfStatement(node)) return convertIf(frame, node);
  const at = frame.builder.at(node);
  if (ts.isExpressionStatement(node)) {
    return ts.isStringLiteral(node.expression)
      ? []
      : [{ kind: 'expression', value: convertExpression(frame, node.expression), at }];
  }
  if (ts.isReturnStatement(node)) {
    return [{ kind: 'return', ...(node.expression && { value: convertExpression(frame, node.expression) }), at }];
  }
  if (ts.isBreakOrContinueStatement(node)) {
    return [
      { kind: ts.isBreakStatement(node) ? 'break' : 'continue', ...(node.label && { label: node.label.text }), at },
    ];
  }
  return ts.isDebuggerStatement(node) ? [{ kind: 'debugger', at }] : refuseStatement(frame, node);
}

function refuseStatement(frame: Frame, node: ts.Statement): Statement[] {
  const { builder } = frame;
  if (ts.isTryStatement(node)) {
    builder.refuse(frame, node, 'exception', 'try');
    return convertStatements(frame, [node.tryBlock, ...(node.finallyBlock ? [node.finallyBlock] : [])]);
  }
  builder.refuse(frame, node, 'unsupported-syntax', UNSUPPORTED.get(node.kind) ?? 'this statement');
  return [];
}

/** A branch that a constant switches off is left out, so it may hold anything. */
function convertIf(frame: Frame, node: ts.IfStatement): Statement[] {
  const test = convertCondition(frame, node.expression);
  if (test.kind === 'boolean') {
    const taken = test.value ? node.thenStatement : node.elseStatement;
    return taken ? [{ kind: 'block', body: convertBody(frame, taken) }] : [];
  }
  const then = convertBody(frame, node.thenStatement);
  const otherwise = node.elseStatement && { else: convertBody(frame, node.elseStatement) };
  return [{ kind: 'if', test, then, ...otherwise, at: frame.builder.at(node) }];
}

function convertLoop(frame: Frame, node: ts.IterationStatement, labels: Labels): Statement {
  if (ts.isForOfStatement(node)) return convertForOf(frame, node, labels);
  if (ts.isForStatement(node)) return convertFor(frame, node, labels);
  const test = convertCondition(frame, (node as ts.WhileStatement | ts.DoStatement).expression);
  const testLast = ts.isDoStatement(node) && { testLast: true as const };
  return {
    kind: 'loop',
    test,
    ...testLast,
    body: convertBody(frame, node.statement),
    ...labels,
    at: frame.builder.at(node),
  };
}

function convertInitializer(frame: Frame, node: ts.ForInitializer): Statement[] {
  if (ts.isVariableDeclarationList(node)) return convertDeclarations(frame, node);
  return [{ kind: 'expression', value: convertExpression(frame, node), at: frame.builder.at(node) }];
}

/** A function in a loop's initialiser keeps the variables as they are there, and the iterations get copies. */
function copiesForIterations(frame: Frame, node: ts.ForInitializer): Statement[] {
  if (!ts.isVariableDeclarationList(node) || !(node.flags & ts.NodeFlags.Let)) return [];
  const names: ts.Identifier[] = [];
  let hasFunction = false;
  forEachDescendant(node, (each) => {
    hasFunction ||= ts.isFunctionLike(each);
    if (!ts.isVariableDeclaration(each) && !ts.isBindingElement(each)) return;
    const root = ts.isBindingElement(each) ? ts.walkUpBindingElementsAndPatterns(each) : each;
    if (root.parent === node && ts.isIdentifier(each.name) && !aliasOf(frame, each)) names.push(each.name);
  });
  return (hasFunction ? names : []).map((name) => {
    const value = variablePlace(frame, name);
    frame.variables.delete(symbolOf(frame.world.checker, name)!);
    return { kind: 'declare', target: variablePlace(frame, name), value, at: value.at };
  });
}

function convertFor(frame: Frame, node: ts.ForStatement, labels: Labels): Statement {
  const start = node.initializer && convertInitializer(frame, node.initializer);
  start?.push(...copiesForIterations(frame, node.initializer!));
  const loop: Statement = {
    kind: 'loop',
    ...(node.condition && { test: convertCondition(frame, node.condition) }),
    ...(node.incrementor && { update: convertExpression(frame, node.incrementor) }),
    body: convertBody(frame, node.statement),
    ...labels,
    at: frame.builder.at(node),
  };
  return start ? { kind: 'block', body: [...start, loop] } : loop;
}

function convertForOf(frame: Frame, node: ts.ForOfStatement, labels: Labels): Statement {
  if (node.awaitModifier) frame.builder.refuse(frame, node.awaitModifier, 'asynchronous', '`await`');
  const { initializer } = node;
  const declaration = ts.isVariableDeclarationList(initializer) ? initializer.declarations[0] : undefined;
  return {
    kind: 'forOf',
    target: declaration ? convertName(frame, declaration.name) : convertTarget(frame, initializer as ts.Expression),
    declares: !!declaration && !isVar(frame, declaration),
    source: convertExpression(frame, node.expression),
    body: convertBody(frame, node.statement),
    ...labels,
    at: frame.builder.at(node),
  };
}

/** The cases share one scope, so their functions exist before any of them runs. */
function convertSwitch(frame: Frame, node: ts.SwitchStatement, labels: Labels): Statement {
  const { clauses } = node.caseBlock;
  const functions = clauses.flatMap((clause) => clause.statements.flatMap((each) => hoistFunction(frame, each)));
  const value = convertExpression(frame, node.expression);
  for (const clause of clauses.filter(ts.isCaseClause)) checkCase(frame, clause, node.expression, clause.expression);
  const cases = clauses.map((clause) => ({
    ...(ts.isCaseClause(clause) && { test: convertExpression(frame, clause.expression) }),
    body: clause.statements.flatMap((each) => convertStatement(frame, each)),
  }));
  const statement: Statement = { kind: 'switch', value, cases, ...labels, at: frame.builder.at(node) };
  return functions.length > 0 ? { kind: 'block', body: [...functions, statement] } : statement;
}
