/** Finds the values that `localArray` makes. Its type is a plain typed array's, so only the source can tell. */
import { pushTo } from '../../../../format/src/maps.js';
import type { Host, World } from './meaning.js';
import { shapeOf } from '../source/shapes.js';
import {
  assignedValue,
  declaredName,
  followImports,
  forEachDescendant,
  initializerOf,
  isAccess,
  isFunctionValue,
  plainName,
  resultsOf,
  unwrap,
} from '../source/syntax.js';
import { ts } from '../source/typescript.js';

function declarationAt({ checker }: World, node: ts.Node): ts.Declaration | undefined {
  const symbol = checker.getSymbolAtLocation(node);
  return symbol && followImports(checker, symbol).valueDeclaration;
}

type Stores = Map<string, (readonly [array: ts.Expression, values: readonly ts.Expression[]])[]>;

const storesByFile = new WeakMap<ts.SourceFile, Stores>();

/** Each `rows[i] = f(…)` and `rows.push(…)` of a file, by the array's last name. */
function storesIn(file: ts.SourceFile): Stores {
  if (storesByFile.has(file)) return storesByFile.get(file)!;
  const stores: Stores = new Map();
  storesByFile.set(file, stores);
  if (!/localArray\s*\(/.test(file.text)) return stores;
  forEachDescendant(file, (node) => {
    if (!isAccess(node)) return;
    const isPush = ts.isPropertyAccessExpression(node) && node.name.text === 'push';
    const values =
      isPush && ts.isCallExpression(node.parent) ? node.parent.arguments : [assignedValue(node) ?? []].flat();
    const name = plainName(ts.isPropertyAccessExpression(node.expression) ? node.expression.name : node.expression);
    if (name === undefined || values.length === 0) return;
    pushTo(stores, name, [node.expression, values]);
  });
  return stores;
}

/** What its own file puts into an array of arrays. */
function rowsGivenTo(world: World, declaration: ts.Declaration): ts.Expression[] {
  const stores = storesIn(declaration.getSourceFile()).get(declaredName(declaration) ?? '') ?? [];
  if (stores.length === 0 || shapeOf(world.checker, world.checker.getTypeAtLocation(declaration)).kind === 'array')
    return [];
  return stores.flatMap(([array, values]) => (declarationAt(world, array) === declaration ? values : []));
}

/** The expressions whose values may be this one's, or its rows. */
function partsOf(world: World, node: ts.Expression): readonly ts.Expression[] {
  if (ts.isArrayLiteralExpression(node)) return node.elements;
  if (ts.isSpreadElement(node)) return [node.expression];
  if (ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse];
  if (isFunctionValue(node)) return resultsOf(node);
  if (ts.isCallExpression(node)) return [node.expression, ...node.arguments.filter((each) => isFunctionValue(each))];
  const declaration = ts.isIdentifier(node) || isAccess(node) ? declarationAt(world, node) : undefined;
  if (!declaration) return [];
  return [...resultsOf(declaration), ...[initializerOf(declaration) ?? []].flat(), ...rowsGivenTo(world, declaration)];
}

/** Whether an array, or the rows of one, come from `localArray`. The call checks the answer. */
export function holdsLocalArrays(world: World, { sources, declaration }: Host): boolean {
  if (!world.kernel) return false;
  const found = new Set([...sources, ...(declaration ? rowsGivenTo(world, declaration) : [])]);
  for (const source of found) {
    const node = unwrap(source);
    const callee = ts.isCallExpression(node) ? declarationAt(world, node.expression) : undefined;
    const isOurs = callee?.getSourceFile().fileName.startsWith(world.kernel!.runtimeFolder);
    if (isOurs && ts.getNameOfDeclaration(callee)?.getText() === 'localArray') return true;
    if (!isOurs) for (const part of partsOf(world, node)) found.add(part);
  }
  return false;
}
