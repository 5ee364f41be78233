/** Inlines a call, which specialises the function for its arguments. */
import type { TreeFunction } from '../../../../../format/src/tree/nodes.js';
import { visitTree } from '../../../../../format/src/tree/walk.js';
import { createArrayLiteral, enterRecursion, recurse, recursionOf } from '../../features.js';
import { LIMITS } from '../../limits.js';
import { closuresGiven, seesVariables } from './closures.js';
import type { Expansion, Frame } from '../expansion.js';
import { evaluate } from '../expressions.js';
import { bindWithDefault, declareVariable } from '../patterns.js';
import { compute, toScalar, unwrap } from '../scalars.js';
import { bind, createSlot, meet, readSlot, writeSlot } from '../slots.js';
import { runStatements } from '../statements.js';
import { freeFunction, NOTHING, OMITTED, scalar, UNDEFINED, type FunctionValue, type Value } from '../values.js';

const earlyReturns = new WeakMap<TreeFunction, boolean>();

function returnsEarly(fn: TreeFunction): boolean {
  let early = earlyReturns.get(fn);
  if (early === undefined) {
    early = false;
    visitTree(fn.body, (node) => (early ||= node.kind === 'return' && node !== fn.body.at(-1)));
    earlyReturns.set(fn, early);
  }
  return early;
}

/** With one exit, the result needs no copy, so it can be any value at all. */
function runToTheEnd(x: Expansion, fn: TreeFunction): Value {
  const last = fn.body.at(-1);
  if (last?.kind !== 'return') return runStatements(x, fn.body) ? UNDEFINED : NOTHING;
  if (!runStatements(x, fn.body.slice(0, -1))) return NOTHING;
  return last.value ? bind(x, evaluate(x, last.value), '', fn.returns) : UNDEFINED;
}

function runWithExits(x: Expansion, fn: TreeFunction): Value {
  const result = createSlot(x, { key: x.key('result'), name: fn.name, annotation: fn.returns }, NOTHING);
  x.frame = { ...x.frame, result };
  const body = x.nested(() => {
    if (runStatements(x, fn.body)) writeSlot(x.at(fn.at), result, UNDEFINED);
  });
  x.emit({ kind: 'block', label: x.frame.exit, body });
  return readSlot(x, result);
}

/** `sum(n, (i) => sum(m, …))` is no recursion, so it takes the same callee, from the same call, with the same closures. */
function recurses(x: Expansion, isRepeated: (frame: Frame) => boolean): boolean {
  let depth = 0;
  for (let frame: Frame | undefined = x.frame; frame; frame = frame.caller, depth++) {
    if (isRepeated(frame)) return true;
  }
  if (depth > LIMITS.callDepth) x.passLimit(`Its calls nest over ${LIMITS.callDepth} deep.`);
  return false;
}

/** Of the functions in a cycle of calls, one that is not made anew each time round, as a callback is. */
function headOfCycle(x: Expansion, isRepeated: (frame: Frame) => boolean, { id, scope: outer }: FunctionValue): number {
  const cycle = [x.frame];
  while (!isRepeated(cycle[0])) cycle.unshift(cycle[0].caller!);
  const isMadeInside = ({ id, scope }: Frame, i: number): boolean =>
    seesVariables(x.source.tree, id) && cycle.some((each) => each.scope === (i === 0 ? outer : scope.parent));
  return cycle.find((frame, i) => !isMadeInside(frame, i))?.id ?? id;
}

/** `call` is the calling node; the entry point has none. */
export function callFunction(
  x: Expansion,
  call: object | undefined,
  value: FunctionValue,
  args: readonly Value[],
): Value {
  const { id } = value;
  const callee = call && x.source.separate?.(id);
  if (callee) {
    const cells = args.map((arg) => toScalar(x, arg));
    return scalar(x.define('call', cells, { callee, boolean: callee.result.type === 'bool' }));
  }
  const closures = closuresGiven(x.source.tree, value, args).join();
  const isRepeated = (frame: Frame): boolean =>
    frame.call === call && frame.id === id && frame.scope.given!.join() === closures;
  if (call && x.facts.recursive.has(id)) {
    const [recursion, key] = [recursionOf(x, value, args), x.facts.key(x.key(call), `recursion.${id}`)];
    if (recursion) return recurse(x, key, recursion, args);
    if (!recurses(x, isRepeated)) return enterRecursion(x, key, value, args, (given) => inline(x, call, value, given));
    if (!x.stale) x.refuse('recursion', 'do so through a function that it makes');
    return NOTHING;
  }
  if (x.source.tree.functions[id].runsOnce) return x.madeOnce.make(x, id, () => inline(x, call, value, args));
  if (!call || !recurses(x, isRepeated)) return inline(x, call, value, args);
  x.facts.recursive.add(headOfCycle(x, isRepeated, value));
  x.dropsShapes = x.stale = true;
  return NOTHING;
}

function inline(x: Expansion, call: object | undefined, callee: FunctionValue, args: readonly Value[]): Value {
  const { id, scope } = callee;
  const fn = x.source.tree.functions[id];
  const [caller, callSite] = [x.frame, x.site];
  if (call && fn.name && !fn.isBuiltIn && (fn.body.length > 1 || fn.body[0]?.kind !== 'return'))
    x.emit({ kind: 'comment', text: `${fn.name}()` });
  x.frame = {
    name: fn.name,
    id,
    call,
    caller,
    callSite: call && callSite,
    scope: { slots: new Map(), parent: scope, given: closuresGiven(x.source.tree, callee, args) },
    targets: [],
    exit: { name: fn.name },
    place: x.facts.key(x.key(call), id),
  };
  x.facts.reached.add(id);
  x.at(fn.at);
  if (fn.arguments !== undefined) declareVariable(x, fn.arguments, createArrayLiteral(x, x.key(fn), args));
  fn.parameters.forEach((parameter, i) => {
    const value = parameter.rest ? createArrayLiteral(x, x.key(parameter), args.slice(i)) : args[i];
    bindWithDefault(x, parameter, value ?? OMITTED, true);
  });
  for (const hoisted of fn.hoisted ?? []) if (!x.frame.scope.slots.has(hoisted)) declareVariable(x, hoisted, UNDEFINED);
  const result = returnsEarly(fn) ? runWithExits(x, fn) : runToTheEnd(x, fn);
  [x.frame, x.site] = [caller, callSite];
  return result;
}

/** Calls whichever function a value holds. */
export function callValue(x: Expansion, call: object, value: Value, args: readonly Value[]): Value {
  const callee = unwrap(x, value);
  if (callee.kind === 'function') return callFunction(x, call, callee, args);
  if (callee.kind === 'undefined' && x.source.tree.isLinked) {
    x.require(x.literal(false), 'a function is undefined. Test it first, or call it with `?.()`.');
    return NOTHING;
  }
  if (callee.kind !== 'functions') return callee.kind === 'nothing' ? callee : x.refuse('unknown-callee');
  const one = (id: number): Value => callFunction(x, call, freeFunction(id), args);
  if (callee.ids.length === 1) return one(callee.ids[0]);
  return meet(x, x.facts.key(x.key(call), 'functions'), (give) => {
    for (const id of callee.ids) x.branch(compute(x, '===', callee.tag, x.literal(id)), () => give(one(id)));
  });
}
