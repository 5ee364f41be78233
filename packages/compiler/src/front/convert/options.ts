/** A kernel's `static options`, which the build reads from the source. */
import type { TreeOptions } from '../../../../format/src/tree/nodes.js';
import { LIMITS } from '../../lower/limits.js';
import type { TreeBuilder } from './builder.js';
import { findStaticMember } from '../source/classes.js';
import { constantOf, withoutFreeze } from '../resolve/constants.js';
import type { Constant } from '../resolve/meaning.js';
import { resolve } from '../resolve/names.js';
import { initializerOf, plainName } from '../source/syntax.js';
import { ts } from '../source/typescript.js';
import { assignmentsTo } from '../source/usage.js';

const ALLOWED = new Map<string, readonly Constant[]>([
  ['unchecked', [true, false]],
  ['fastMath', [true, false]],
  ['precision', ['f32', 'f64']],
]);

/** The options that are sizes, and the most that each may be. */
const SIZES = new Map<string, number>([
  ['recursionDepth', LIMITS.greatestRecursionDepth],
  ['listLength', LIMITS.privateArrayLength],
]);

const NOT_LITERAL = 'The options are read at build time, but these are only known when the program runs.';

function readEntry(builder: TreeBuilder, entry: ts.ObjectLiteralElementLike, depth: number): TreeOptions {
  if (ts.isSpreadAssignment(entry)) return readObject(builder, entry.expression, depth + 1);
  const key = plainName(entry.name) ?? '';
  const initializer = initializerOf(entry);
  const constant = initializer && constantOf({ world: builder.world }, initializer);
  const most = SIZES.get(key);
  if (most && constant) {
    const { value } = constant;
    if (value === undefined) return {};
    if (typeof value === 'number' && Number.isInteger(value) && value >= 1 && value <= most) return { [key]: value };
    builder.refuse(undefined, entry, 'bad-options', `The option \`${key}\` must be a whole number from 1 to ${most}.`);
    return {};
  }
  const allowed = most ? [] : ALLOWED.get(key);
  if (allowed && constant && constant.value === undefined) return {};
  if (allowed?.includes(constant?.value)) return { [key]: constant?.value };

  const values = allowed?.map((value) => JSON.stringify(value)).join(' or ');
  const wrong = allowed ? `The option \`${key}\` must be ${values}.` : `There is no option \`${key}\`.`;
  builder.refuse(undefined, entry, 'bad-options', allowed && !constant ? NOT_LITERAL : wrong);
  return {};
}

/** Bounds a chain of objects that spread one another, which could be a circle. */
const MAX_INDIRECTIONS = 16;

function readObject(builder: TreeBuilder, expression: ts.Expression, depth: number): TreeOptions {
  const node = withoutFreeze(expression);
  if (depth < MAX_INDIRECTIONS) {
    if (ts.isObjectLiteralExpression(node)) {
      return node.properties.reduce((options, entry) => ({ ...options, ...readEntry(builder, entry, depth) }), {});
    }
    const meaning = resolve({ world: builder.world }, node);
    if (meaning?.kind === 'constant' && meaning.value === undefined) return {};
    if (meaning?.kind === 'host' && meaning.sources.length === 1)
      return readObject(builder, meaning.sources[0], depth + 1);
  }
  builder.refuse(undefined, expression, 'bad-options', NOT_LITERAL);
  return {};
}

export function readOptions(builder: TreeBuilder): TreeOptions {
  const { kernel, program } = builder.world;
  const member = findStaticMember(kernel!.chain, 'options');
  if (!member) return {};
  const initializer = initializerOf(member);
  const changed = ts.isGetAccessor(member) ? member : assignmentsTo(program, [member]).at(0);
  if (changed) builder.refuse(undefined, changed, 'bad-options', NOT_LITERAL);
  return initializer ? readObject(builder, initializer, 0) : {};
}
