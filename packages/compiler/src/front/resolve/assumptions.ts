/**
 * What a kernel was compiled with, and a running program can still change: `as const` and `readonly` are only types,
 * and `Object.assign` can replace any method. The descriptor checks each of these at the call.
 */
import type { Check, Guard } from '../compiled.js';
import type { Meaning, Origin, World } from './meaning.js';
import { readerOf } from './readers.js';
import { isPackageCode } from './packages.js';
import { type Access, accessOf } from './roots.js';
import { memberCheckOf, stampOf } from './stamps.js';
import { declaredName, symbolOf } from '../source/syntax.js';
import { ts } from '../source/typescript.js';

export interface Assumption {
  readonly name: string;
  /** The value, or for a stamped function the object that holds it. */
  readonly origin: Origin;
  readonly check: Check;
}

/** Runs `work`, and returns its assumptions without recording them. */
export function collectAssumptions<T>({ assumptions }: World, work: () => T): [T, Assumption[]] {
  const before = assumptions.length;
  const result = work();
  return [result, assumptions.splice(before)];
}

function checkOf(meaning: Meaning): Check | undefined {
  if (meaning.kind === 'constant')
    return typeof meaning.value === 'bigint'
      ? { is: 'bigint', digits: String(meaning.value) }
      : { is: 'value', value: meaning.value };
  if (meaning.kind === 'table') return { is: 'table', values: meaning.values };
  return meaning.kind === 'global' && /^(Math|Number|\w*Array)\b/.test(meaning.name)
    ? { is: 'global', name: meaning.name }
    : undefined;
}

/** Gives whether the call can check it. */
export function assumeValue(world: World, name: string, origin: Origin, meaning: Meaning): boolean {
  const check = checkOf(meaning);
  if (check) world.assumptions.push({ name, origin, check });
  return !!check && !!accessOf(world, origin);
}

/** `holder` has the function that `declaration` gave it: a member of a class, or an entry of a constant object. */
export function assumeFunction(world: World, name: string, holder: Origin, declaration: ts.Declaration): void {
  const isUnstamped = isPackageCode(declaration) && !declaredName(declaration)!.startsWith('#');
  const check: Check | undefined = isUnstamped
    ? { is: 'unchanged', ...memberCheckOf(declaration) }
    : stampOf(world, declaration);
  if (check) world.assumptions.push({ name, origin: holder, check });
}

/** Whether the top level of the kernel's module can read the value itself, and not a copy. */
function isOpenToModule({ checker }: World, { head }: Origin, { via }: Access): boolean {
  if (via !== 'scope') return via !== 'class' && via !== 'excerpt';
  const declaration = typeof head === 'string' ? undefined : symbolOf(checker, head)?.declarations?.[0];
  return (
    !!declaration &&
    !ts.findAncestor(
      declaration.parent,
      (each) => ts.isBlock(each) || ts.isFunctionLike(each) || ts.isModuleBlock(each),
    )
  );
}

export function guardsOf(world: World): Guard[] {
  const guards = world.assumptions.flatMap(({ name, origin, check }): Guard[] => {
    const access = accessOf(world, origin);
    if (check.is === 'unchanged' && access && !isOpenToModule(world, origin, access)) return [];
    return access ? [{ name, reader: readerOf({ access, suffix: '' }), check }] : [];
  });
  const keyOf = ({ reader, check }: Guard): string => JSON.stringify([reader, check]);
  return [...new Map(guards.map((guard) => [keyOf(guard), guard])).values()];
}
