/** Statements. Each function tells whether control can reach the statement after. */
import type { Expression, Statement } from '../../../../format/src/tree/nodes.js';
import { variablesOf, visitTree } from '../../../../format/src/tree/walk.js';
import type { Label } from '../../ir/nodes.js';
import { checkOneUnit, countUp, createArrayLiteral, runThrow } from '../features.js';
import { isLiteral, type Cell } from '../flat.js';
import type { Expansion, JumpTarget } from './expansion.js';
import { evaluate, evaluateCondition, evaluateEffects } from './expressions.js';
import { getElement, lengthOf } from './objects/members.js';
import { bindPattern, declareVariable } from './patterns.js';
import { areEqual, compute, unwrap } from './scalars.js';
import { eitherScalar, writeSlot } from './slots.js';
import { describe, isTuple, scalar, UNDEFINED } from './values.js';

type Node<Kind extends Statement['kind']> = Extract<Statement, { kind: Kind }>;

/** Runs `body` where `break` and `continue` can find the target. Tells whether a `break` did. */
function withTarget(x: Expansion, target: Omit<JumpTarget, 'exited'>, body: () => void): boolean {
  const entry: JumpTarget = { ...target, exited: false };
  x.frame.targets.push(entry);
  body();
  x.frame.targets.pop();
  return entry.exited;
}

function breakable(
  x: Expansion,
  kind: 'switch' | 'block',
  names: readonly string[] = [],
  body: () => boolean,
): boolean {
  const exit: Label = { name: names[0] ?? kind };
  let completes = false;
  const exited = withTarget(x, { names, kind, exit }, () => {
    x.emit({ kind: 'block', label: exit, body: x.nested(() => (completes = body())) });
  });
  return completes || exited;
}

function runIf(x: Expansion, node: Node<'if'>): boolean {
  let completes = false;
  const side = (body: readonly Statement[]) => (): void => {
    if (runStatements(x, body)) completes = true;
  };
  const test = evaluateCondition(x, node.test);
  x.at(node.at).branch(test, side(node.then), side(node.else ?? []));
  return completes;
}

function runLoop(x: Expansion, node: Node<'loop'>): boolean {
  const names = node.labels ?? [];
  const label = { name: names[0] ?? 'loop' };
  let ends = false;
  const test = (): void => {
    const holds = node.test ? evaluateCondition(x, node.test) : x.literal(true);
    ends = !isLiteral(holds) || !holds.value;
    x.branch(
      holds,
      () => {},
      () => x.emit({ kind: 'break', label }),
    );
  };
  const body = (): void => {
    if (!node.testLast) test();
    runStatements(x, node.body);
  };
  const update = (): void => {
    if (node.update) evaluateEffects(x, node.update);
    if (node.testLast) test();
  };
  const exited = withTarget(x, { names, kind: 'loop', exit: label, next: label }, () => x.repeat(label, body, update));
  return ends || exited;
}

/** Unrolling nested loops multiplies their body, so one with more nodes than this, counting its helpers, is kept whole. */
const LARGEST_UNROLLED_NEST = 300;
/** And so is one whose copies would have more than this in all. */
const MOST_UNROLLED_NODES = 4000;
const inLargeNests = new WeakSet<Statement>();

/** How often unrolling would copy the innermost body of a nest over array literals. */
function copiesOf({ source, body }: Node<'forOf'>): number {
  let inner = 1;
  visitTree(body, (node) => node.kind === 'forOf' && (inner = Math.max(inner, copiesOf(node))));
  return inner * (source.kind === 'array' ? source.items.length : 1);
}

/** A body that makes an array may need an element as a constant, for its length. */
function isInLargeNest(x: Expansion, loop: Node<'forOf'>): boolean {
  if (inLargeNests.has(loop)) return true;
  const [parts, inner] = [new Set<unknown>([loop.body]), [] as Statement[]];
  let [size, allocates] = [0, false];
  for (const part of parts) {
    visitTree(part, (node) => {
      size++;
      allocates ||= node.kind === 'allocate';
      if (node.kind === 'function') parts.add(x.source.tree.functions[node.id].body);
      if (node.kind === 'forOf' && part === loop.body) inner.push(node);
    });
  }
  const isLarge =
    inner.length > 0 && (size > LARGEST_UNROLLED_NEST || size * copiesOf(loop) > MOST_UNROLLED_NODES) && !allocates;
  if (isLarge) for (const each of inner) inLargeNests.add(each);
  return isLarge;
}

function runForOf(x: Expansion, node: Node<'forOf'>): boolean {
  const entries = node.source.kind === 'builtin' && node.source.name === 'Array.entries' && node.source;
  const source = unwrap(x, evaluate(x, entries ? (entries.args[0] as Expression) : node.source));
  const length = lengthOf(x.at(node.at), source);
  if (!length) {
    if (source.kind !== 'nothing') x.refuse('bad-argument', `\`for…of\` needs an array, not ${describe(source)}.`);
    return true;
  }
  const iterate = (index: Cell, exit: Label, next: Label): void => {
    withTarget(x, { names: node.labels ?? [], kind: 'loop', exit, next }, () => {
      const element = getElement(x.at(node.at), source, index, x.key(node));
      if (source.kind === 'text' && element.kind === 'text') checkOneUnit(x, element);
      const item = entries ? createArrayLiteral(x, x.key(entries), [scalar(index), element]) : element;
      bindPattern(x, node.target, item, node.declares);
      runStatements(x, node.body);
    });
  };
  const isNumber = (i: number): boolean => getElement(x, source, x.literal(i), x.key(node)).kind === 'scalar';
  const staysLoop = (): boolean =>
    source.kind === 'object' &&
    isInLargeNest(x, node) &&
    Array.from({ length: length.value! }, (_, i) => i).every(isNumber);
  if (!isTuple(source) || staysLoop()) {
    countUp(x, x.literal(0), source.kind === 'list' ? source.length : length, (index, label) =>
      iterate(index, label, label),
    );
    return true;
  }
  // A tuple's elements are separate values, so the loop is unrolled, and `continue` leaves one copy.
  const [exit, place] = [{ name: 'each' }, x.frame.place];
  const body = x.nested(() => {
    for (let i = 0; i < length.value!; i++) {
      const next = { name: 'element' };
      x.frame.place = x.facts.key(x.facts.key(place, node), i);
      x.emit({ kind: 'block', label: next, body: x.nested(() => iterate(x.literal(i), exit, next)) });
    }
  });
  x.frame.place = place;
  x.emit({ kind: 'block', label: exit, body });
  return true;
}

/** The cases share a scope. A variable that one declares and another uses must exist before them all. */
function hoistSharedVariables(x: Expansion, node: Node<'switch'>): Set<Statement> {
  const hoisted = new Set<Statement>();
  const declared = new Map<number, Node<'declare'>>();
  for (const { body } of node.cases) {
    visitTree(body, (inner) => {
      const declaration = inner.kind === 'variable' && declared.get(inner.id);
      if (!declaration || hoisted.has(declaration)) return;
      hoisted.add(declaration);
      for (const id of variablesOf(declaration.target)) declareVariable(x, id, UNDEFINED);
    });
    for (const each of body)
      if (each.kind === 'declare') for (const id of variablesOf(each.target)) declared.set(id, each);
  }
  return hoisted;
}

/** Whether each case is the one that the switch jumps to. */
function matchCases(x: Expansion, node: Node<'switch'>): Cell[] {
  const value = evaluate(x, node.value);
  let found = x.literal(false);
  const matches = node.cases.map(({ test }) => {
    if (!test) return undefined;
    const equal = (): Cell => areEqual(x, value, evaluate(x, test));
    // A repeated literal needs no care: the first case has left, or falls through, before the second.
    const match =
      test.kind === 'number' || test.kind === 'text'
        ? equal()
        : eitherScalar(x, true, found, () => x.literal(false), equal);
    found = compute(x, 'or', found, match);
    return match;
  });
  return matches.map((match) => match ?? compute(x, '!', found));
}

function runSwitch(x: Expansion, node: Node<'switch'>): boolean {
  const hoisted = hoistSharedVariables(x, node);
  const matches = matchCases(x, node);
  return breakable(x, 'switch', node.labels, () => {
    let fallsIn: Cell | undefined;
    node.cases.forEach(({ body }, i) => {
      const enters = fallsIn ? compute(x, 'or', fallsIn, matches[i]) : matches[i];
      fallsIn = undefined;
      x.branch(enters, () => {
        if (runStatements(x, body, hoisted)) fallsIn = enters;
      });
    });
    return fallsIn !== undefined || node.cases.every(({ test }) => test);
  });
}

function jump(x: Expansion, { kind, label }: { kind: 'break' | 'continue'; label?: string }): void {
  const target = x.frame.targets.findLast((each) =>
    label === undefined
      ? each.kind === 'loop' || (kind === 'break' && each.kind === 'switch')
      : each.names.includes(label),
  )!;
  if (kind === 'break') target.exited = true;
  if (kind === 'continue' && target.next === target.exit) x.emit({ kind, label: target.exit });
  else x.emit({ kind: 'break', label: kind === 'break' ? target.exit : target.next! });
}

function runStatement(x: Expansion, node: Statement, declares: boolean): boolean {
  if ('at' in node) x.at(node.at);
  switch (node.kind) {
    case 'expression':
      evaluateEffects(x, node.value);
      return true;
    case 'declare':
      bindPattern(x, node.target, node.value ? evaluate(x, node.value) : UNDEFINED, declares);
      return true;
    case 'block':
      return node.labels?.length
        ? breakable(x, 'block', node.labels, () => runStatements(x, node.body))
        : runStatements(x, node.body);
    case 'if':
      return runIf(x, node);
    case 'loop':
      return runLoop(x, node);
    case 'forOf':
      return runForOf(x, node);
    case 'switch':
      return runSwitch(x, node);
    case 'break':
    case 'continue':
      jump(x, node);
      return false;
    case 'return': {
      const value = node.value ? evaluate(x, node.value) : UNDEFINED;
      writeSlot(x.at(node.at), x.frame.result!, value);
      x.emit({ kind: 'break', label: x.frame.exit });
      return false;
    }
    case 'throw':
      runThrow(x, node);
      return false;
    case 'refused':
      x.refuse('refused', String(node.finding));
      return false;
    case 'debugger':
      x.emit({ kind: 'debugger' });
      return true;
  }
}

/** Only a declaration keeps references alive. Those that any other statement reads end with it. */
function declaresReferences(x: Expansion, node: Statement): boolean {
  if (node.kind !== 'declare') return false;
  return variablesOf(node.target).some((id) => x.frame.scope.slots.get(id)?.value.kind !== 'scalar');
}

/** The `hoisted` declarations assign to variables that already exist. */
export function runStatements(x: Expansion, body: readonly Statement[], hoisted?: ReadonlySet<Statement>): boolean {
  return body.every((node) => {
    const references = x.references.length;
    const completes = runStatement(x, node, !hoisted?.has(node));
    if (!declaresReferences(x, node)) x.references.length = references;
    return completes;
  });
}
