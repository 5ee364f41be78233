/** What a host value's type says about how a kernel receives it. */
import type { Annotation, ElementType } from '../../../format/src/tree/nodes.js';
import { IDENTITY, INTO_OBJECT, INTO_TUPLE } from '../../../format/src/tree/walk.js';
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

const ANNOTATIONS: readonly Annotation[] = ['i32', 'u32', 'i64', 'f32', 'f64'];

export type ScalarShape = { kind: 'number'; annotation?: Annotation } | { kind: 'boolean' };

/** One number or boolean of each record, and the properties that lead to it. */
export interface Column {
  readonly name: string;
  readonly path: readonly string[];
  /** Without one, the column tells apart the objects at the path. */
  readonly shape?: ScalarShape;
}

export type Shape =
  | ScalarShape
  | { kind: 'array'; elements: ElementType[]; buffer?: true }
  | { kind: 'list'; of: ScalarShape }
  | { kind: 'rows'; elements?: ElementType[]; buffer?: true }
  | { kind: 'records'; columns: Column[] }
  /** Settings, reached property by property. */
  | { kind: 'object' }
  | { kind: 'tuple'; length: number }
  | { kind: 'string' | 'function' | 'untyped' | 'unsupported' };

/** The cases of a type, without `null` and `undefined`. */
function casesOf(checker: ts.TypeChecker, type: ts.Type): readonly ts.Type[] {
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

/** The cases of the elements, if every case is a plain array or a tuple. */
function elementCases(checker: ts.TypeChecker, cases: readonly ts.Type[]): ts.Type[] | undefined {
  if (!cases.every((each) => checker.isArrayLikeType(each))) return undefined;
  return cases.flatMap((each) => casesOf(checker, each.getNumberIndexType() ?? checker.getAnyType()));
}

function isUntyped(cases: readonly ts.Type[]): boolean {
  return cases.every((each) => each.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown | ts.TypeFlags.Never));
}

function isPlainObject(checker: ts.TypeChecker, type: ts.Type): boolean {
  const isCollection = type.getProperties().some((property) => property.name.startsWith('__@'));
  return is(type, ts.TypeFlags.Object) && !isCollection && !checker.isArrayLikeType(type);
}

/** The properties that every case has, with their types. */
export function propertiesOf(checker: ts.TypeChecker, type: ts.Type): [key: string, type: ts.Type][] {
  const present = checker.getNonNullableType(checker.getBaseConstraintOfType(type) ?? type);
  return checker
    .getPropertiesOfType(present)
    .filter((property) => !property.name.startsWith('#'))
    .map((property) => [property.name, checker.getTypeOfSymbol(property)]);
}

export function isOptionalProperty(checker: ts.TypeChecker, type: ts.Type, key: string): boolean {
  return casesOf(checker, type).some((each) => !!((each.getProperty(key)?.flags ?? 0) & ts.SymbolFlags.Optional));
}

/** Records are followed into small objects such as `position`, but not into all that they may refer to. */
const MAX_INNER_COLUMNS = 16;
const MAX_RECORD_DEPTH = 2;
const IDENTITIES: Column = { name: IDENTITY, path: [] };

function columnsOfProperty(checker: ts.TypeChecker, key: string, types: readonly ts.Type[], depth: number): Column[] {
  const cases = types.flatMap((type) => casesOf(checker, type));
  const shape = scalarShape(cases);
  if (shape) return [{ name: key, path: [key], shape }];
  if (depth === MAX_RECORD_DEPTH || cases.length === 0 || types.some(mayBeAbsent)) return [];
  const isTuple = cases.length === 1 && checker.isTupleType(cases[0]);
  if (!isTuple && !cases.every((each) => isPlainObject(checker, each))) return [];
  const keys = isTuple ? tupleKeys(cases[0] as ts.TupleTypeReference) : keysOf(checker, cases[0]);
  if (keys.length > MAX_INNER_COLUMNS) return [];
  const inner = keys.map((each) => columnsOf(checker, cases, each, depth + 1));
  if (
    inner.flat().filter(({ shape }) => shape).length > MAX_INNER_COLUMNS ||
    (isTuple && inner.some(({ length }) => length === 0))
  )
    return [];
  const mark = isTuple ? INTO_TUPLE : INTO_OBJECT;
  if (inner.flat().length === 0) return [];
  return [...inner.flat(), IDENTITIES].map(({ name, path, shape }) => ({
    name: key + mark + name,
    path: [key, ...path],
    shape,
  }));
}

function tupleKeys({ target }: ts.TupleTypeReference): string[] {
  return target.combinedFlags === ts.ElementFlags.Required ? target.elementFlags.map((_, i) => String(i)) : [];
}

function keysOf(checker: ts.TypeChecker, type: ts.Type): string[] {
  return propertiesOf(checker, type).flatMap(([key, of]) => (of.getCallSignatures().length > 0 ? [] : [key]));
}

function columnsOf(checker: ts.TypeChecker, records: readonly ts.Type[], key: string, depth: number): Column[] {
  const properties = records.map((record) => record.getProperty(key));
  if (!properties.every((property) => property !== undefined)) return [];
  return columnsOfProperty(
    checker,
    key,
    properties.map((property) => checker.getTypeOfSymbol(property)),
    depth,
  );
}

function recordsShape(checker: ts.TypeChecker, records: readonly ts.Type[]): Shape {
  const columns = keysOf(checker, records[0]).flatMap((key) => columnsOf(checker, records, key, 0));
  return columns.length > 0 ? { kind: 'records', columns: [...columns, IDENTITIES] } : { kind: 'unsupported' };
}

function plainArrayShape(checker: ts.TypeChecker, elements: readonly ts.Type[]): Shape {
  // `new Array(n).fill(0)` is an `any[]`. The runtime checks that it holds numbers.
  const scalar = isUntyped(elements) ? ({ kind: 'number' } as const) : scalarShape(elements);
  if (scalar) return { kind: 'list', of: scalar };
  const typed = typedElements(checker, elements);
  if (typed) return { kind: 'rows', elements: typed, ...asBuffers(elements) };
  const inner = elementCases(checker, elements);
  if (inner)
    return isUntyped(inner) || scalarShape(inner)?.kind === 'number' ? { kind: 'rows' } : { kind: 'unsupported' };
  return elements.every((each) => isPlainObject(checker, each))
    ? recordsShape(checker, elements)
    : { kind: 'unsupported' };
}

export function shapeOf(checker: ts.TypeChecker, type: ts.Type): Shape {
  const cases = casesOf(checker, type);
  if (isUntyped(cases)) return { kind: 'untyped' };
  const scalar = scalarShape(cases);
  if (scalar) return scalar;
  if (cases.some((each) => is(each, ts.TypeFlags.StringLike))) return { kind: 'string' };
  if (cases.some((each) => each.getCallSignatures().length > 0)) return { kind: 'function' };
  const typed = typedElements(checker, cases);
  if (typed) return { kind: 'array', elements: typed, ...asBuffers(cases) };

  const elements = elementCases(checker, cases);
  if (!elements) return { kind: cases.every((each) => isPlainObject(checker, each)) ? 'object' : 'unsupported' };
  const shape = plainArrayShape(checker, elements);
  if (shape.kind !== 'unsupported' || cases.length > 1 || !checker.isTupleType(cases[0])) return shape;
  return { kind: 'tuple', length: checker.getTypeArguments(cases[0] as ts.TypeReference).length };
}
