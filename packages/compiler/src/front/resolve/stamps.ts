/** Names the stamps by which a call tells that a class or a function is the one that was compiled in. */
import type { Check, Member, Stamp } from '../compiled.js';
import type { World } from './meaning.js';
import { classIdOf, variablesIn } from '../source/ordinals.js';
import { isPackageFile } from './packages.js';
import { propertyText } from './roots.js';
import { declaredName, hasBody, hasModifier, isTransparent } from '../source/syntax.js';
import { ts } from '../source/typescript.js';

/** A short name for a place in the project: FNV-1a. */
export function markOf(...parts: (string | number)[]): string {
  let hash = 0x811c9dc5;
  for (const character of parts.join(' ')) hash = Math.imul(hash ^ character.codePointAt(0)!, 0x01000193);
  return `runwide.${(hash >>> 0).toString(36)}`;
}

/** The variable whose object has an entry, and the source for that object. */
function holderOf(entry: ts.Node): [variable: ts.VariableDeclaration, text: string] | undefined {
  let path = '';
  for (let node = entry.parent.parent; ; node = node.parent) {
    if (ts.isVariableDeclaration(node))
      return ts.isIdentifier(node.name) && ts.isVariableStatement(node.parent.parent)
        ? [node, node.name.text + path]
        : undefined;
    if (ts.isPropertyAssignment(node)) path = propertyText(declaredName(node)!) + path;
    else if (!isTransparent(node) && !ts.isObjectLiteralExpression(node) && !ts.isCallExpression(node))
      return undefined;
  }
}

export function memberCheckOf(declaration: ts.Declaration): Member {
  const key = declaredName(declaration)!;
  const role = ts.isGetAccessor(declaration) ? 'Getter' : ts.isSetAccessor(declaration) ? 'Setter' : undefined;
  const property = role ? `.__lookup${role}__(${JSON.stringify(key)})` : propertyText(key);
  const isCode = ts.isClassLike(declaration.parent) && hasBody(declaration);
  return { property, ...(isCode && { name: role ? `${role.slice(0, 3).toLowerCase()} ${key}` : key }) };
}

/** How a call tells that a class's member, or an object's entry, is still this one. */
export function stampOf(world: World, declaration: ts.Declaration): Extract<Check, { is: 'stamped' }> | undefined {
  const key = declaredName(declaration)!;
  if (key.startsWith('#') || isPackageFile(declaration.getSourceFile())) return undefined;
  const member = memberCheckOf(declaration);
  const { property } = member;
  const source = declaration.getSourceFile();
  const owner = declaration.parent;
  if (ts.isClassLike(owner)) {
    const id = classIdOf(owner);
    const isStatic = hasModifier(declaration, ts.ModifierFlags.Static);
    const text = (isStatic ? 'this' : 'this.prototype') + property;
    const stamp = { in: 'member', ...id, text, mark: markOf(world.nameOf(source), id.ordinal, text) } as const;
    return { is: 'stamped', stamp, ...member, marked: isStatic ? '' : '.constructor' };
  }
  const [variable, holder = ''] = holderOf(declaration) ?? [];
  if (!variable) return undefined;
  const name = declaredName(variable)!;
  const id = { file: source.fileName, variable: name, ordinal: variablesIn(source, name).indexOf(variable) };
  const text = holder + property;
  const mark = markOf(world.nameOf(source), id.ordinal, text);
  return { is: 'stamped', stamp: { in: 'entry', ...id, holder, text, mark }, property, marked: '' };
}

export function classStampOf(world: World, owner: ts.ClassLikeDeclaration): Stamp {
  const id = classIdOf(owner);
  return { in: 'static', ...id, text: '', mark: markOf(world.nameOf(owner.getSourceFile()), id.ordinal) };
}

export function privateStampOf(world: World, member: ts.Declaration): Stamp {
  const [id, text] = [classIdOf(ts.findAncestor(member, ts.isClassLike)!), declaredName(member)!];
  return { in: 'private', ...id, text, mark: markOf(world.nameOf(member.getSourceFile()), id.ordinal, text) };
}

/** Two classes' private names differ, however they are spelled. */
export function privateKeyOf(world: World, member: ts.Declaration): string {
  const { text, mark } = privateStampOf(world, member);
  return `${text} ${mark}`;
}
