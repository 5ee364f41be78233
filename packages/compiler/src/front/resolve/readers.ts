/** Says, as plain data, how a descriptor reads values from other classes and files. */
import type { KernelClass } from '../source/classes.js';
import { type Guard, INSTANCE, type Accessor, type Reader } from '../compiled.js';
import type { World } from './meaning.js';
import { classIdOf } from '../source/ordinals.js';
import { propertyText, type Root } from './roots.js';
import { declaredName } from '../source/syntax.js';
import type { ts } from '../source/typescript.js';

export function readerOf(root: Root): Reader {
  return { ...plainReaderOf(root), ...(root.through && { through: root.through }) };
}

function plainReaderOf({ access, suffix }: Root): Reader {
  const { text } = access;
  switch (access.via) {
    case 'scope':
      return { in: 'scope', text, suffix };
    case 'class':
      return { in: 'class', ...classIdOf(access.owner), text, suffix };
    case 'module':
      return { in: 'module', file: access.file.fileName, text, suffix };
    case 'package':
      return { in: 'package', specifier: access.specifier, exported: access.exported, suffix: text + suffix };
    case 'excerpt':
      return { in: 'excerpt', excerpt: access.excerpt, suffix: text + suffix };
    case 'import':
      return { in: 'export', file: access.file.fileName, exported: access.exported, suffix: text + suffix };
  }
}

/** Each instance makes its own function for a field, so its class keeps a copy to compare with. */
export function fieldGuardsOf({ functionFields }: World): Guard[] {
  return [...functionFields].flatMap((member): Guard[] => {
    const owner = member.parent as ts.ClassLikeDeclaration;
    const name = declaredName(member)!;
    if (name.startsWith('#')) return [];
    const copy = `#__runwideOriginal${owner.members.indexOf(member as ts.ClassElement)}`;
    const reader: Reader = {
      in: 'class',
      ...classIdOf(owner),
      text: `${INSTANCE}${propertyText(name)} === ${INSTANCE}.${copy}`,
      member: `${copy} = this${propertyText(name)};`,
      suffix: '',
    };
    return [{ name, reader, check: { is: 'value', value: true } }];
  });
}

/** An accessor that reads nothing still marks its class. */
export function assumedBasesOf({ chain, hasComputedBase }: KernelClass): Accessor[] {
  const bases = hasComputedBase ? chain.slice(1).filter((node) => !node.getSourceFile().isDeclarationFile) : [];
  return bases.map((node) => ({ in: 'class', ...classIdOf(node), text: '0' }));
}
