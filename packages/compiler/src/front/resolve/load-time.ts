/** What a package's code builds as it loads, where types do not show it: objects that gain their functions one by one. */
import { withoutFreeze } from './constants.js';
import type { World } from './meaning.js';
import { codeSymbolOf, exportedValueOf, isPackageCode, lastValueOf, requiredSymbolOf } from './packages.js';
import {
  assignedValue,
  followImports,
  hasBody,
  initializerOf,
  isAccess,
  isFunctionValue,
  literalKey,
  plainName,
  resultsOf,
  symbolOf,
  unwrap,
  wrapperOf,
} from '../source/syntax.js';
import { ts } from '../source/typescript.js';
import { assignmentsIn, isNeverReassigned } from '../source/usage.js';

/** Bounds a chain of names for one object, which could be a circle. */
const MAX_STEPS = 16;

/** The call of a function that is called where it is written, and nowhere else. */
function immediateCallOf(fn: ts.Node): ts.CallExpression | undefined {
  const callee = wrapperOf(fn);
  const { parent } = callee;
  return isFunctionValue(fn) && !fn.name && ts.isCallExpression(parent) && parent.expression === callee
    ? parent
    : undefined;
}

/** Whether a package runs a node only once, as it loads. */
export function runsAtLoad(node: ts.Node): boolean {
  const repeats = (each: ts.Node): boolean =>
    ts.isIterationStatement(each, false) || ts.isClassLike(each) || (ts.isFunctionLike(each) && !immediateCallOf(each));
  return isPackageCode(node) && !ts.findAncestor(node.parent, repeats);
}

/** The first value of a variable, or of a parameter of a function that is called at once. */
export function firstValueOf(declaration: ts.Node): ts.Expression | undefined {
  if (!ts.isParameter(declaration) || declaration.dotDotDotToken) return initializerOf(declaration);
  const args = immediateCallOf(declaration.parent)?.arguments;
  return args?.some(ts.isSpreadElement) ? undefined : args?.[declaration.parent.parameters.indexOf(declaration)];
}

function makerOfSymbol(world: World, symbol: ts.Symbol | undefined, steps: number): ts.Node | undefined {
  const declaration = symbol?.declarations?.find(hasBody) ?? symbol?.valueDeclaration;
  if (!declaration || !runsAtLoad(declaration)) return undefined;
  const exported = exportedValueOf(symbol!);
  if (exported) return makerOf(world, exported.right, steps);
  if (ts.isSourceFile(declaration)) return declaration;
  if (!isNeverReassigned(world.checker, declaration)) return undefined;
  const value = firstValueOf(declaration);
  return hasBody(declaration) ? declaration : value && makerOf(world, value, steps);
}

/** The literal, the function or the module that an expression always stands for. */
function makerOf(world: World, expression: ts.Expression, steps: number): ts.Node | undefined {
  const { checker } = world;
  const node = withoutFreeze(lastValueOf(expression));
  if (steps++ > MAX_STEPS) return undefined;
  if (ts.isObjectLiteralExpression(node) || isFunctionValue(node)) return isPackageCode(node) ? node : undefined;
  if (ts.isIdentifier(node)) {
    const binding = symbolOf(checker, node);
    return binding && makerOfSymbol(world, codeSymbolOf(world, binding) ?? followImports(checker, binding), steps);
  }
  if (isAccess(node)) {
    const entry = entryOf(world, node, steps);
    const value = entry && initializerOf(entry);
    return value && makerOf(world, value, steps);
  }
  if (!ts.isCallExpression(node)) return undefined;
  const callee = unwrap(node.expression);
  const results = immediateCallOf(callee) ? resultsOf(callee) : [];
  return results.length === 1
    ? makerOf(world, results[0], steps)
    : makerOfSymbol(world, requiredSymbolOf(world, node), steps);
}

/** The one entry or assignment that gives a property of a package's object its value. */
export function entryOf(world: World, access: ts.AccessExpression, steps = 0): ts.Declaration | undefined {
  const key = ts.isPropertyAccessExpression(access) ? access.name.text : literalKey(access.argumentExpression);
  const maker = key !== undefined && makerOf(world, access.expression, steps);
  if (!maker) return undefined;
  const file = maker.getSourceFile();
  // A module's `exports` is the function or the literal that it has been given.
  const whole = ts.isSourceFile(maker) ? exportsLiteralOf(maker) : maker;
  const isMeant = ({ expression }: ts.AccessExpression): boolean =>
    /^(module\.)?exports$/.test(expression.getText())
      ? maker === file || (ts.isBinaryExpression(maker.parent) && maker.parent.left.getText() === 'module.exports')
      : makerOf(world, expression, steps + MAX_STEPS / 4) === maker;
  const assignments = assignmentsIn(file, key).filter(isMeant);
  const entries = whole && ts.isObjectLiteralExpression(whole) ? whole.properties : undefined;
  const listed = entries?.filter((entry) => (plainName(entry.name) ?? key) === key) ?? [];
  if (listed.length + assignments.length !== 1) return undefined;
  if (listed.length > 0) return plainName(listed[0].name) === key ? listed[0] : undefined;
  const [target] = assignments;
  return assignedValue(target) && runsAtLoad(target) ? (target.parent as ts.BinaryExpression) : undefined;
}

function exportsLiteralOf(file: ts.SourceFile): ts.Expression | undefined {
  const [only, ...others] = assignmentsIn(file, 'exports').filter((each) => each.getText() === 'module.exports');
  const value = only && others.length === 0 ? assignedValue(only) : undefined;
  return value && unwrap(value);
}
