/** The host's arrays of objects, strings and arrays, as tables with a column for each number that the kernel names. */
import * as names from '../../../../format/src/tree/columns.js';
import type { Derivation, Expression, InputShape, Step } from '../../../../format/src/tree/nodes.js';
import { useBigInts } from './bigints.js';
import type { Frame } from './builder.js';
import { type Case, casesOfObject, dataOf, hostClassId } from './class-table.js';
import type { Host } from '../resolve/meaning.js';
import { accessOf } from '../resolve/roots.js';
import {
  casesOf,
  elementTypes,
  holdsBigInts,
  mayBeAbsent,
  mayBeNull,
  type ScalarShape,
  type Shape,
  shapeOfCases,
} from '../source/shapes.js';
import { isAmbient } from '../source/syntax.js';
import { ts } from '../source/typescript.js';

/** A tuple this short is a column for each element. A longer one is a row. */
const LONGEST_TUPLE = 16;
const MAX_DEPTH = 24;
/** Types that refer to one another can be reached in very many ways. What lies past this many columns is left out. */
const MAX_COLUMNS = 4096;

export function listShape(of: ScalarShape): Extract<InputShape, { shape: 'list' }> {
  return {
    shape: 'list',
    ...(of.kind === 'boolean' ? { boolean: true } : of.annotation && { annotation: of.annotation }),
  };
}

/** What an array's shape says of it, as an input says it. */
export function traitsOf<T extends Shape>(shape: T): Omit<T, 'kind'> {
  return Object.fromEntries(Object.entries(shape).filter(([key]) => key !== 'kind')) as Omit<T, 'kind'>;
}

/** Some values of one type. */
interface Table {
  /** Starts the names of its columns. */
  readonly path: string;
  /** As a person would say it. */
  readonly label: string;
  readonly within: readonly Step[];
  readonly outer: readonly Outer[];
}

/** A table of objects that encloses another, which may refer back to it. */
interface Outer extends Table {
  readonly id: string;
  readonly cases: readonly Case[];
}

/** For rows, `name` starts the names of their data and their bounds. */
type Column = [name: string, label: string, shape: InputShape];

function tupleLength(checker: ts.TypeChecker, cases: readonly ts.Type[]): number | undefined {
  if (cases.length !== 1 || !checker.isTupleType(cases[0])) return undefined;
  const { combinedFlags, fixedLength } = (cases[0] as ts.TupleTypeReference).target;
  return combinedFlags === ts.ElementFlags.Required && fixedLength <= LONGEST_TUPLE ? fixedLength : undefined;
}

/** Unlike a class's method, such a function may differ from record to record. */
function holdsOwnFunction(checker: ts.TypeChecker, property: ts.Symbol): boolean {
  const isOfClass = (each: ts.Declaration): boolean => ts.isClassLike(each.parent) || isAmbient(each);
  if (property.flags & ts.SymbolFlags.Method && property.declarations?.some(isOfClass)) return false;
  const cases = casesOf(checker, checker.getTypeOfSymbol(property));
  return cases.length > 0 && cases.every((each) => each.getCallSignatures().length > 0);
}

const isSameCase = (a: Case, b: Case): boolean => (a.owner ? a.owner === b.owner : a.type === b.type);

/** One pass over a type. Keys and classes may turn up later, so it changes nothing in the tree but its classes. */
class Layout {
  readonly columns: Column[] = [];

  /** `recursive` holds the tables that are found to refer to themselves. */
  constructor(
    private readonly frame: Frame,
    private readonly node: ts.Node,
    private readonly recursive: Set<string>,
  ) {}

  derive({ label, within }: Table, name: string, derivation: Derivation): void {
    const elements = [derivation.gives === 'text' ? ('u16' as const) : ('i32' as const)];
    this.columns.push([name, label, { shape: 'derived', elements, within: [...within], ...derivation }]);
  }

  /** The values of a table, which may be absent. With `isBare`, an object's columns need no key of their own. */
  values(table: Table, types: readonly ts.Type[], isAbsent: boolean, isBare = false, asTuple = false): void {
    const { world, builder } = this.frame;
    const present = types.flatMap((type) => casesOf(world.checker, type));
    const shape = shapeOfCases(world.checker, present);
    if (
      ['untyped', 'unsupported', 'function', 'number', 'boolean'].includes(shape.kind) ||
      table.within.length > MAX_DEPTH ||
      this.columns.length > MAX_COLUMNS
    )
      return;
    if (holdsBigInts(shape)) useBigInts(this.frame, this.node);
    builder.usesNull ||= types.some(mayBeNull);
    const found = shape.kind === 'object' ? present.flatMap((type) => casesOfObject(this.frame, type)) : [];
    const cases = found.filter((each, i) => found.findIndex((other) => isSameCase(each, other)) === i);
    const id = table.path + table.within.filter((step) => typeof step !== 'object').join();
    const isReference = isAbsent || this.recursive.has(id);
    const inner = (path: string): Table => ({ ...table, path: path + names.INTO_OBJECT });
    const own = isBare ? inner(names.ITEM) : inner(table.path);

    const outer =
      cases.length > 0 &&
      table.outer.findLast((each) => cases.every((one) => each.cases.some((other) => isSameCase(one, other))));
    if (outer) {
      this.recursive.add(outer.id);
      const last = outer.within.at(-1);
      if (typeof last !== 'object') return;
      last.follow.push(table.within.slice(outer.within.length).filter((step) => typeof step !== 'object'));
      return this.derive(table, own.path + names.selfKey(table.outer.indexOf(outer)), {
        gives: 'reference',
        table: [...outer.within],
      });
    }
    if (!isReference) {
      const length = asTuple ? tupleLength(world.checker, present) : undefined;
      if (length) return this.tuple({ ...table, path: table.path + names.INTO_TUPLE }, present[0], length);
      return this.present(isBare && shape.kind === 'object' ? table : own, shape, present, { id, cases });
    }
    const within = [...table.within, { follow: [] }];
    this.derive(table, own.path + names.INDEX, { gives: 'reference', table: within });
    this.present({ ...inner(own.path + names.ITEM), within }, shape, present, { id, cases });
  }

  private present(table: Table, shape: Shape, types: readonly ts.Type[], object: Pick<Outer, 'id' | 'cases'>): void {
    const { path, label, within } = table;
    if (shape.kind === 'object') return this.object({ ...table, ...object });
    if (shape.kind === 'bigint') return this.derive(table, path + names.BIGINT, { gives: 'bigint' });
    if (shape.kind === 'array' || shape.kind === 'list') {
      const traits =
        shape.kind === 'array' ? traitsOf(shape) : shape.of.kind === 'boolean' && { boolean: true as const };
      return void this.columns.push([path, label, { shape: 'rows', ...traits, within: [...within] }]);
    }
    this.derive(table, path + names.BOUNDS, { gives: 'bounds' });
    if (shape.kind === 'string') return this.derive(table, path + names.TEXT, { gives: 'text' });
    const elements = elementTypes(this.frame.world.checker, types)!;
    const items = { ...table, path: path + names.ITEM, label: `${label}[]`, within: [...within, 0 as const] };
    this.values(items, elements, elements.some(mayBeAbsent));
  }

  private tuple(table: Table, type: ts.Type, length: number): void {
    const types = this.frame.world.checker.getTypeArguments(type as ts.TypeReference);
    for (let i = 0; i < length; i++) this.property(table, String(i), String(i), [types[i]], mayBeAbsent(types[i]));
    this.identify(table);
  }

  private identify(table: Table): void {
    this.derive(table, table.path + names.IDENTITY, { gives: 'identity' });
    this.derive(table, table.path + names.MAKER, { gives: 'maker' });
  }

  private object(table: Outer): void {
    const { frame } = this;
    const { path, cases, outer } = table;
    this.identify(table);
    if (this.recursive.has(table.id)) this.derive(table, path + names.tableKey(outer.length), { gives: 'identity' });
    for (const { owner } of cases) {
      const id = owner && hostClassId(frame, this.node, owner);
      if (id === undefined) continue;
      const { mark, prototype } = frame.builder.module.classes![id];
      const derivation = prototype === undefined ? { of: mark } : { of: prototype, prototype };
      this.derive(table, path + names.classKey(id), { gives: 'instance', ...derivation });
    }
    const properties = cases.flatMap((each) => dataOf(frame, each));
    for (const key of new Set(properties.map((each) => each.key))) {
      const named = properties.filter((each) => each.key === key);
      const types = named.map(({ symbol }) => frame.world.checker.getTypeOfSymbol(symbol));
      const isAbsent = named.length < cases.length || types.some(mayBeAbsent);
      if (frame.builder.keys.has(key) && named.every(({ symbol }) => holdsOwnFunction(frame.world.checker, symbol))) {
        const column = {
          ...table,
          label: `${table.label}.${key.split(' ')[0]}`,
          within: [...table.within, named[0].hostKey],
        };
        this.derive(column, path + key + names.INTO_OBJECT + names.FUNCTION, { gives: 'function' });
        frame.builder.usesNull ||= types.some(mayBeNull);
        // The function may name any property of what it is given.
        frame.builder.usesAllKeys = true;
      } else this.property({ ...table, outer: [...outer, table] }, key, named[0].hostKey, types, isAbsent);
    }
  }

  private property(table: Table, key: string, hostKey: string, types: readonly ts.Type[], isAbsent: boolean): void {
    const { checker } = this.frame.world;
    const shape = shapeOfCases(
      checker,
      types.flatMap((type) => casesOf(checker, type)),
    );
    const [path, label] = [table.path + key, `${table.label}.${key.split(' ')[0]}`];
    if (shape.kind !== 'number' && shape.kind !== 'boolean')
      return this.values({ ...table, path, label, within: [...table.within, hostKey] }, types, isAbsent, false, true);
    this.columns.push([
      path,
      label,
      { ...listShape(shape), key: hostKey, within: [...table.within], ...(isAbsent && { optional: true }) },
    ]);
    this.frame.builder.usesNull ||= types.some(mayBeNull);
    if (isAbsent)
      this.derive({ ...table, label }, path + names.INTO_OBJECT + names.PRESENT, { gives: 'presence', key: hostKey });
  }
}

/** An array of the host's with elements of these types, or with `single` one such value as an array of one. */
export function tableValue(
  frame: Frame,
  node: ts.Node,
  { host, types, single }: { host: Host; types: readonly ts.Type[]; single?: true },
  add: (shape: InputShape, name: string) => number,
): Expression {
  const [{ builder }, { name }] = [frame, host];
  const recursive = new Set<string>();
  const layOut = (): Column[] => {
    const layout = new Layout(frame, node, recursive);
    const table: Table = { path: '', label: single ? name : `${name}[]`, within: [], outer: [] };
    // The first column gives the length.
    layout.derive(table, names.IDENTITY, { gives: 'identity' });
    layout.values(table, types, types.some(mayBeAbsent), true);
    return layout.columns;
  };
  const columns: Record<string, number> = Object.create(null) as never;
  builder.usesTables = true;
  builder.whileGrowing(() => {
    const [known, usedAllKeys] = [recursive.size, builder.usesAllKeys];
    layOut();
    return recursive.size > known || builder.usesAllKeys !== usedAllKeys;
  });
  builder.atTheEnd(() => {
    for (const [path, label, shape] of layOut()) {
      const made = shape.shape === 'derived' && shape.gives === 'instance' && builder.madeClasses.get(shape.of);
      if (shape.shape === 'derived' && shape.gives === 'function') builder.linked.push(host);
      const access = made && accessOf(frame.world, made);
      const prototype = access && { prototype: builder.addRoot({ access, suffix: '.prototype' }) };
      const id = add({ ...shape, ...prototype, ...(single && { single }) }, label);
      if (shape.shape !== 'rows') columns[path] = id;
      else
        Object.assign(columns, {
          [path + names.DATA]: id,
          [path + names.BOUNDS]: add({ shape: 'rowBounds', rows: id }, label),
        });
    }
  });
  return { kind: 'records', name, columns };
}

/** Whether an object may refer to others of its own type, as a tree's node does. */
export function isRecursive(frame: Frame, type: ts.Type): boolean {
  const { checker } = frame.world;
  const cases = casesOf(checker, type).flatMap((each) => casesOfObject(frame, each));
  const leadsBack = (each: ts.Type): boolean => {
    const inner = checker.isArrayLikeType(each) ? casesOf(checker, each.getNumberIndexType() ?? each) : [each];
    return inner.some((one) => casesOf(checker, type).includes(one) || cases.some((own) => own.type === one));
  };
  const isOwn = ({ valueDeclaration }: ts.Symbol): boolean =>
    !!valueDeclaration && !valueDeclaration.getSourceFile().isDeclarationFile;
  const properties = cases.flatMap((each) => checker.getPropertiesOfType(each.type)).filter(isOwn);
  return properties.some(
    (each) =>
      !(each.flags & ts.SymbolFlags.Accessor) && casesOf(checker, checker.getTypeOfSymbol(each)).some(leadsBack),
  );
}
