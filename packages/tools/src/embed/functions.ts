/** Attaches to each function its compiled form, a `Part`. That stands beside the function, and so sees the same variables. */
import { type FunctionStamp, INSTANCE } from '../../../compiler/src/front/compiled.js';
import { propertyText } from '../../../compiler/src/front/resolve/roots.js';
import {
  declaredName,
  forEachDescendant,
  hasBody,
  hasModifier,
  isPrologue,
} from '../../../compiler/src/front/source/syntax.js';
import { ts } from '../../../compiler/src/front/source/typescript.js';
import { FUNCTION_KEY } from '../../../format/src/descriptor.js';
import { excerptSource, partSource, type Surroundings } from './descriptor.js';
import { quote } from './literals.js';
import type { Insertion } from './source-map.js';

const DEFINE = 'globalThis.Object.defineProperties(';

function nodeOf(file: ts.SourceFile, { start, text, form }: FunctionStamp): ts.Node | undefined {
  const alike: ts.Node[] = [];
  forEachDescendant(file, (node) => {
    const isMeant = form === 'name' || form === 'factory' ? ts.isExpression(node) : hasBody(node);
    if (isMeant && node.end - node.getStart() === text.length && node.getText() === text) alike.push(node);
  });
  return alike.find((node) => node.getStart() === start) ?? (alike.length === 1 ? alike[0] : undefined);
}

/** Makes a copy of a package's factory, in which the functions that it gives are stamped. */
function copySource({ excerpt, inner }: NonNullable<FunctionStamp['copy']>, surroundings: Surroundings): string {
  const parts = excerpt.parts.map(({ start, text }) => {
    const file = ts.createSourceFile('excerpt.js', text, ts.ScriptTarget.ESNext, true);
    const own = inner.filter((stamp) => stamp.start >= start && stamp.start < start + text.length);
    const insertions = functionInsertions(
      file,
      own.map((stamp) => ({ ...stamp, start: stamp.start - start })),
      surroundings,
    );
    const insert = (whole: string, each: Insertion): string =>
      whole.slice(0, each.offset) + each.text + whole.slice(each.offset);
    return { start, text: insertions.sort((a, b) => a.offset - b.offset).reduceRight(insert, text) };
  });
  return excerptSource({ ...excerpt, parts });
}

function usesThis({ readers, guards }: FunctionStamp): boolean {
  return [...readers, ...guards.map(({ reader }) => reader)].some(
    (each) => 'text' in each && each.text.includes(INSTANCE),
  );
}

function insertionsAround(node: ts.Node, stamp: FunctionStamp, surroundings: Surroundings): Insertion[] {
  const around = (before: string, after: string, start = node.getStart()): Insertion[] => [
    { offset: start, text: before },
    { offset: node.end, text: after },
  ];
  if (stamp.copy) return around('(', `, ${surroundings.once(copySource(stamp.copy, surroundings))})`);
  const name = declaredName(node as ts.Expression);
  const carried = `${quote(FUNCTION_KEY)}: { value: { ${partSource(stamp, surroundings)}${usesThis(stamp) ? `, 'usesThis': true` : ''} }, configurable: true }`;
  // A function in a call gets no name from its variable or its key.
  const named = `, { ${name === undefined ? '' : `name: { value: ${quote(name)} }, `}${carried} })`;
  switch (stamp.form) {
    case 'expression':
      return around(DEFINE, named);
    case 'method':
      return around(`: ${DEFINE}function `, named, (node as ts.MethodDeclaration).name.end);
    case 'member': {
      if (name === undefined || name.startsWith('#')) return [];
      const holder = hasModifier(node as ts.MethodDeclaration, ts.ModifierFlags.Static) ? 'this' : 'this.prototype';
      const stamping = `${DEFINE}${holder}${propertyText(name)}, { ${carried} })`;
      return [{ offset: node.end, text: ` static ${quote(stamp.mark)} = /* @__PURE__ */ (() => !!${stamping})();` }];
    }
    case 'declaration': {
      // It exists from the start of its block.
      const first = (node.parent as ts.Block).statements?.find((each) => !isPrologue(each));
      return first && name ? [{ offset: first.getStart(), text: `;${DEFINE}${name}, { ${carried} }); ` }] : [];
    }
    default:
      return ts.isShorthandPropertyAssignment(node.parent)
        ? around(`${stamp.text}: ${DEFINE}`, `, { ${carried} })`)
        : around(DEFINE, `, { ${carried} })`);
  }
}

/** Insertions at one offset must be applied in this order. */
export function functionInsertions(
  file: ts.SourceFile,
  stamps: readonly FunctionStamp[],
  surroundings: Surroundings,
): Insertion[] {
  const byPlace = new Map(stamps.map((stamp) => [`${stamp.start} ${stamp.text.length}`, stamp]));
  // An inner function ends before the one around it.
  return [...byPlace.values()]
    .sort((a, b) => b.start - a.start)
    .flatMap((stamp) => {
      const node = nodeOf(file, stamp);
      return node ? insertionsAround(node, stamp, surroundings) : [];
    });
}
