/** What a host value's type says about how a kernel receives it. */
import type { Annotation, ArrayTraits, ElementType, EncodedArray } from '../../../../format/src/tree/nodes.js';
import { isPlatformFile } from './programs.js';
import { typeNodeOf } from './syntax.js';
import { ts } from './typescript.js';

export const ARRAY_CONSTRUCTORS = {
  Int8Array: 'i8',
  Uint8Array: 'u8',
  Uint8ClampedArray: 'u8c',
  Int16Array: 'i16',
  Uint16Array: 'u16',
  Int32Array: 'i32',
  Uint32Array: 'u32',
  Float32Array: 'f32',
  Float64Array: 'f64',
} as const satisfies Record<string, ElementType>;

export function isArrayConstructor(name: string): name is keyof typeof ARRAY_CONSTRUCTORS {
  return Object.hasOwn(ARRAY_CONSTRUCTORS, name);
}

/** The elements in which each one's bits travel. */
const ENCODED_ARRAYS = { Float16Array: 'u16', BigInt64Array: 'u32', BigUint64Array: 'u32' } as const;

export function isEncodedArray(name: string): name is EncodedArray {
  return Object.hasOwn(ENCODED_ARRAYS, name);
}

export function holdsBigInts(shape: Shape): boolean {
  return shape.kind === 'bigint' || ('encoded' in shape && shape.encoded !== 'Float16Array');
}

const ANNOTATIONS: readonly Annotation[] = ['i32', 'u32', 'i64', 'f32', 'f64'];

export type ScalarShape = { kind: 'number'; annotation?: Annotation } | { kind: 'boolean' };

export type Shape =
  | ScalarShape
  | ({ kind: 'array'; elements: ElementType[] } & ArrayTraits)
  | { kind: 'list'; of: ScalarShape }
  | ({ kind: 'rows'; elements?: ElementType[]; boolean?: true } & ArrayTraits)
  /** An array of objects, strings or deeper arrays. */
  | { kind: 'records' }
  /** Settings, reached property by property. */
  | { kind: 'object' }
  | { kind: 'tuple'; length: number }
  | { kind: 'string' | 'bigint' | 'function' | 'untyped' | 'unsupported' };

/** The cases of a type, without `null` and `undefined`. */
export function casesOf(checker: ts.TypeChecker, type: ts.Type): readonly ts.Type[] {
  const constraint = checker.getBaseConstraintOfType(type) ?? type;
  const cases = constraint.isUnion() ? constraint.types : [constraint];
  return cases.filter((each) => !(each.flags & (ts.TypeFlags.Null | ts.TypeFlags.VoidLike)));
}

export function mayBeAbsent(type: ts.Type): boolean {
  const cases = type.isUnion() ? type.types : [type];
  return cases.some((each) => each.flags & (ts.TypeFlags.Null | ts.TypeFlags.VoidLike));
}

function is(type: ts.Type, flags: ts.TypeFlags): boolean {
  return type.isIntersection() ? type.types.some((part) => is(part, flags)) : (type.flags & flags) !== 0;
}

function brandOf(cases: readonly ts.Type[]): Annotation | undefined {
  return ANNOTATIONS.find((name) => cases.length > 0 && cases.every((each) => each.getProperty(`__${name}`)));
}

/** The brand of a number, or of an array's or a tuple's numbers. */
export function annotationOfType(checker: ts.TypeChecker, type: ts.Type): Annotation | undefined {
  const cases = casesOf(checker, type);
  const element = cases.length === 1 && checker.isArrayLikeType(cases[0]) ? cases[0].getNumberIndexType() : undefined;
  return brandOf(element ? casesOf(checker, element) : cases);
}

export function annotationOfNode(checker: ts.TypeChecker, node: ts.TypeNode | undefined): Annotation | undefined {
  if (!node || node.kind === ts.SyntaxKind.NumberKeyword || ts.isConstTypeReference(node)) return undefined;
  return annotationOfType(checker, checker.getTypeFromTypeNode(node));
}

/** Only a written type counts: `let y = x` does not fix `y`'s kind, whatever TypeScript infers. */
export function declaredAnnotation(checker: ts.TypeChecker, declaration: ts.Node): Annotation | undefined {
  return annotationOfNode(checker, typeNodeOf(declaration));
}

/** Each typed array says what it is in `Symbol.toStringTag`, which subclasses such as `Buffer` inherit. */
function elementOf(checker: ts.TypeChecker, type: ts.Type): ElementType | undefined {
  const name = type.getSymbol()?.name ?? '';
  if (isArrayConstructor(name)) return ARRAY_CONSTRUCTORS[name];
  if (!type.getProperty('BYTES_PER_ELEMENT')) return undefined;
  const tag = type.getProperties().find((property) => property.name.startsWith('__@toStringTag'));
  const value = tag && checker.getTypeOfSymbol(tag);
  return value?.isStringLiteral() && isArrayConstructor(value.value) ? ARRAY_CONSTRUCTORS[value.value] : undefined;
}

function scalarShape(cases: readonly ts.Type[]): ScalarShape | undefined {
  if (cases.length === 0) return undefined;
  if (cases.every((each) => is(each, ts.TypeFlags.BooleanLike))) return { kind: 'boolean' };
  if (!cases.every((each) => is(each, ts.TypeFlags.NumberLike))) return undefined;
  const annotation = brandOf(cases);
  return { kind: 'number', ...(annotation && { annotation }) };
}

function typedElements(checker: ts.TypeChecker, cases: readonly ts.Type[]): ElementType[] | undefined {
  const elements = cases.map((each) => elementOf(checker, each));
  return elements.every((element) => element !== undefined) ? [...new Set(elements)] : undefined;
}

function asBuffers(cases: readonly ts.Type[]): { buffer: true } | undefined {
  return cases.every((each) => each.getProperty('readUInt8')) ? { buffer: true } : undefined;
}

/** The types of the elements, if every case is a plain array or a tuple. */
export function elementTypes(checker: ts.TypeChecker, cases: readonly ts.Type[]): ts.Type[] | undefined {
  if (!cases.every((each) => checker.isArrayLikeType(each))) return undefined;
  return cases.map((each) => each.getNumberIndexType() ?? checker.getAnyType());
}

const ALL_ELEMENTS: readonly ElementType[] = Object.values(ARRAY_CONSTRUCTORS);

/** For a type that allows a `number[]` as well as typed arrays, such as `ArrayLike<number>`. Such a list holds doubles. */
function mixedElements(checker: ts.TypeChecker, cases: readonly ts.Type[]): ElementType[] | undefined {
  const elements = cases.map((each): readonly ElementType[] | undefined => {
    const [element, item] = [elementOf(checker, each), each.getNumberIndexType()];
    if (element) return [element];
    if (!item || !each.getProperty('length') || scalarShape(casesOf(checker, item))?.kind !== 'number')
      return undefined;
    return checker.isArrayLikeType(each) ? [] : ALL_ELEMENTS;
  });
  if (!elements.every((each) => each !== undefined) || elements.flat().length === 0) return undefined;
  return [...new Set([...elements.flat(), 'f64' as const])];
}

function isUntyped(cases: readonly ts.Type[]): boolean {
  return cases.every((each) => each.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown | ts.TypeFlags.Never));
}

function isPlainObject(checker: ts.TypeChecker, type: ts.Type): boolean {
  const isCollection = type.getProperties().some((property) => property.name.startsWith('__@'));
  const isClass =
    type.getSymbol()?.declarations?.some((each) => ts.isClassLike(each) && !isPlatformFile(each.getSourceFile())) &&
    !type.getNumberIndexType() &&
    !type.getProperty('forEach');
  return (
    is(type, ts.TypeFlags.Object) &&
    (!isCollection || !!isClass) &&
    type.getCallSignatures().length === 0 &&
    !checker.isArrayLikeType(type)
  );
}

function plainArrayShape(checker: ts.TypeChecker, types: readonly ts.Type[], depth: number): Shape {
  const elements = types.flatMap((type) => casesOf(checker, type));
  // `new Array(n).fill(0)` is an `any[]`. The runtime checks that it holds numbers.
  const inner = isUntyped(elements) ? ({ kind: 'number' } as const) : shapeOfCases(checker, elements, depth + 1);
  if (inner.kind === 'number' || inner.kind === 'boolean') return { kind: 'list', of: inner };
  if (inner.kind === 'function') return depth === 0 ? inner : { kind: 'unsupported' };
  if (inner.kind === 'unsupported') return inner;
  if (inner.kind === 'array') return { ...inner, kind: 'rows' };
  if (inner.kind === 'list') return { kind: 'rows', ...(inner.of.kind === 'boolean' && { boolean: true }) };
  return { kind: 'records' };
}

/** An array type may be its own element. */
const MAX_ARRAY_DEPTH = 16;

export function shapeOfCases(checker: ts.TypeChecker, cases: readonly ts.Type[], depth = 0): Shape {
  if (isUntyped(cases)) return { kind: 'untyped' };
  const scalar = scalarShape(cases);
  if (scalar) return scalar;
  if (cases.every((each) => is(each, ts.TypeFlags.StringLike))) return { kind: 'string' };
  if (cases.some((each) => each.getCallSignatures().length > 0)) return { kind: 'function' };
  if (cases.every((each) => is(each, ts.TypeFlags.BigIntLike))) return { kind: 'bigint' };
  const names = cases.map((each) => each.getSymbol()?.name ?? '');
  const encoded = names.find(isEncodedArray);
  if (encoded && names.some((name) => name !== encoded)) return { kind: 'unsupported' };
  if (encoded) return { kind: 'array', elements: [ENCODED_ARRAYS[encoded]], encoded };
  const typed = typedElements(checker, cases);
  if (typed) return { kind: 'array', elements: typed, ...asBuffers(cases) };
  const mixed = mixedElements(checker, cases);
  if (mixed) return { kind: 'array', elements: mixed, orList: true };

  const elements = depth < MAX_ARRAY_DEPTH ? elementTypes(checker, cases) : undefined;
  if (!elements) return { kind: cases.every((each) => isPlainObject(checker, each)) ? 'object' : 'unsupported' };
  const shape = plainArrayShape(checker, elements, depth);
  if (shape.kind !== 'unsupported' || cases.length > 1 || !checker.isTupleType(cases[0])) return shape;
  return { kind: 'tuple', length: checker.getTypeArguments(cases[0] as ts.TypeReference).length };
}

export function shapeOf(checker: ts.TypeChecker, type: ts.Type): Shape {
  return shapeOfCases(checker, casesOf(checker, type));
}

export function mayBeNull(type: ts.Type): boolean {
  return type.isUnion() && type.types.some(({ flags }) => flags & ts.TypeFlags.Null);
}

const UNKNOWN = ts.TypeFlags.Any | ts.TypeFlags.Unknown | ts.TypeFlags.TypeParameter;

export function mayBe(type: ts.Type, flags: ts.TypeFlags): boolean {
  return type.isUnionOrIntersection()
    ? type.types.some((each) => mayBe(each, flags))
    : !!(type.flags & (flags | UNKNOWN));
}
