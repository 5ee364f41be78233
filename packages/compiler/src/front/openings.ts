/** Says, without syntax nodes, what a descriptor needs from other classes and files. */
import type { KernelClass } from './classes.js';
import { type ClassId, type ConvertedKernel, INSTANCE, type Opening, type Reader } from './compiled.js';
import type { World } from './meaning.js';
import { propertyText, type Root } from './roots.js';
import { declaredName, forEachDescendant, hasModifier } from './syntax.js';
import { ts } from './typescript.js';

const classLists = new WeakMap<ts.SourceFile, ts.ClassLikeDeclaration[]>();

function classesIn(file: ts.SourceFile): ts.ClassLikeDeclaration[] {
  let classes = classLists.get(file);
  if (!classes) {
    const found: ts.ClassLikeDeclaration[] = [];
    forEachDescendant(file, (node) => void (ts.isClassLike(node) && found.push(node)));
    classLists.set(file, (classes = found));
  }
  return classes;
}

/** The offset of each class's closing brace. */
export function classEndsIn(file: ts.SourceFile): number[] {
  return classesIn(file).map((node) => node.end - 1);
}

export function classIdOf(node: ts.ClassLikeDeclaration): ClassId {
  const file = node.getSourceFile();
  return { file: file.fileName, ordinal: classesIn(file).indexOf(node) };
}

export function readerOf({ access, suffix }: Root): Reader {
  const { text } = access;
  switch (access.via) {
    case 'scope':
      return { in: 'scope', text, suffix };
    case 'class':
      return { in: 'class', ...classIdOf(access.owner), text, suffix };
    case 'module':
      return { in: 'module', file: access.file.fileName, text, suffix };
    case 'import':
      return { in: 'export', file: access.file.fileName, exported: access.exported, suffix: text + suffix };
  }
}

/** Code that the build never saw can assign to a public field, so its class keeps a copy to compare with. */
export function guardsOf({ functionFields }: World): ConvertedKernel['guards'] {
  return [...functionFields].flatMap((member) => {
    const owner = member.parent as ts.ClassLikeDeclaration;
    const field = declaredName(member)!;
    if (field.startsWith('#') || hasModifier(member, ts.ModifierFlags.Readonly)) return [];
    const copy = `#__runwideOriginal${owner.members.indexOf(member as ts.ClassElement)}`;
    const opening: Opening = {
      in: 'class',
      ...classIdOf(owner),
      text: `${INSTANCE}${propertyText(field)} === ${INSTANCE}.${copy}`,
      member: `${copy} = this${propertyText(field)};`,
    };
    return [{ field, opening }];
  });
}

/** An opening that reads nothing still marks its class. */
export function assumedBasesOf({ chain, hasComputedBase }: KernelClass): Opening[] {
  const bases = hasComputedBase ? chain.slice(1).filter((node) => !node.getSourceFile().isDeclarationFile) : [];
  return bases.map((node) => ({ in: 'class', ...classIdOf(node), text: '0' }));
}
