/** Classes and variables by their number in a file, which outlives the syntax tree and another tool's edits. */
import { getOrAdd } from '../../../../format/src/maps.js';
import type { ClassId } from '../compiled.js';
import { declaredName, forEachDescendant } from './syntax.js';
import { ts } from './typescript.js';

const classLists = new WeakMap<ts.SourceFile, ts.ClassLikeDeclaration[]>();

export function classesIn(file: ts.SourceFile): ts.ClassLikeDeclaration[] {
  return getOrAdd(classLists, file, () => {
    const found: ts.ClassLikeDeclaration[] = [];
    forEachDescendant(file, (node) => void (ts.isClassLike(node) && found.push(node)));
    return found;
  });
}

export function variablesIn(file: ts.SourceFile, name: string): ts.VariableDeclaration[] {
  const found: ts.VariableDeclaration[] = [];
  forEachDescendant(file, (node) => ts.isVariableDeclaration(node) && declaredName(node) === name && found.push(node));
  return found;
}

export function classIdOf(node: ts.ClassLikeDeclaration): ClassId {
  const file = node.getSourceFile();
  return { file: file.fileName, ordinal: classesIn(file).indexOf(node) };
}
