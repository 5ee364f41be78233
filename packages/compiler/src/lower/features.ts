/**
 * The parts of lowering that only some kernels use. A build has them all. A running program loads those that its kernels
 * reach: the other parts import their functions from here, and a call of one that has not loaded starts lowering again.
 */
import type { Expansion } from './expand/expansion.js';
import type { Value } from './expand/values.js';

const LOADERS = {
  arrayCalls: () => import('./expand/arrays/array-calls.js'),
  arrayMethods: () => import('./expand/arrays/array-methods.js'),
  bigints: () => import('./expand/bigints.js'),
  casts: () => import('./expand/arrays/casts.js'),
  classes: () => import('./expand/objects/classes.js'),
  converging: () => import('./kinds/converging.js'),
  frames: () => import('./expand/functions/frames.js'),
  halves: () => import('./expand/arrays/halves.js'),
  lists: () => import('./expand/arrays/lists.js'),
  objects: () => import('./expand/objects/objects.js'),
  pools: () => import('./expand/objects/pools.js'),
  records: () => import('./expand/objects/records.js'),
  recursion: () => import('./expand/functions/recursion.js'),
  replacing: () => import('./expand/objects/replacing.js'),
  texts: () => import('./expand/texts.js'),
  throwing: () => import('./expand/throwing.js'),
};

export type Features = { [Name in keyof typeof LOADERS]: Awaited<ReturnType<(typeof LOADERS)[Name]>> };

const loaded: Partial<Features> = {};

class FeatureNeeded extends Error {
  constructor(readonly feature: keyof Features) {
    super(`The compiler's ${feature} has not loaded.`);
  }
}

export function provideFeatures(features: Features): void {
  Object.assign(loaded, features);
}

function feature<Name extends keyof Features>(name: Name): Features[Name] {
  const found: Features[Name] | undefined = loaded[name];
  if (!found) throw new FeatureNeeded(name);
  return found;
}

/** Starts `lower` again after loading each feature that it asks for. */
export async function loadingFeatures<T>(lower: () => T): Promise<T> {
  for (;;) {
    try {
      return lower();
    } catch (error) {
      if (!(error instanceof FeatureNeeded)) throw error;
      Object.assign(loaded, { [error.feature]: await LOADERS[error.feature]() });
    }
  }
}

/** A feature's functions, which ask for it only when they are called. */
function deferred<Name extends keyof Features>(name: Name): Features[Name] {
  type Functions = Record<PropertyKey, (...args: unknown[]) => unknown>;
  return new Proxy({} as Features[Name], {
    get:
      (_, key) =>
      (...args: unknown[]) =>
        (feature(name) as unknown as Functions)[key](...args),
  });
}

export const { callOnArray, rowOfTable, setRowOfTable } = deferred('arrayCalls');
export const { allocate, countUp, createArrayLiteral, learnArrays, repeated } = deferred('arrayMethods');
export const { allocateBigInts, lengthOfBigInts, loadBigInt, storeBigInt } = deferred('bigints');
export const { binaryOnBigInts, callBigIntBuiltin, callOnBigInts, compareBigInts, oneAsBigInt } = deferred('bigints');
export const { loadBigIntColumn, storeBigIntColumn } = deferred('bigints');
export const { bufferOf, loadCast, newBuffer, storeCast } = deferred('casts');
export const { callMember, isInstance } = deferred('classes');
export const { findConverging } = deferred('converging');
export const { frameCount, holdsFramed } = deferred('frames');
export const { halfBits, halfFromBits } = deferred('halves');
export const { callOnList, createList } = deferred('lists');
export const { objectLiteral } = deferred('objects');
export const { createPooled, declareDeepPools, readPooled, writePooled } = deferred('pools');
export const { getColumnMember, getRecord, lengthOfRecords, setColumnMember, setRecord } = deferred('records');
export const { enterRecursion, recurse, recursionOf } = deferred('recursion');
export const { askForIdentities, identityOf, learnMixed, newIdentity } = deferred('replacing');
export const { callTextMethod, characterAt, checkOneUnit, lengthOfText, textOf } = deferred('texts');
export const { areEqualTexts, compareTexts, memberNamed } = deferred('texts');
export const { joinMessage, runThrow } = deferred('throwing');

export function hasCode(x: Expansion, value: Value, key: string): boolean {
  return !!x.source.tree.classes?.length && feature('classes').hasCode(x, value, key);
}
