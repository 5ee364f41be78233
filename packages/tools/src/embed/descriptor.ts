/** The source of a kernel's descriptor: see `descriptor.ts` in `packages/format`. */
import {
  type CompiledKernel,
  type ConvertedKernel,
  type Guard,
  INSTANCE,
  type Member,
  type Needs,
  type OpenKernel,
  type Reader,
} from '../../../compiler/src/front/compiled.js';
import type { Excerpt } from '../../../compiler/src/front/resolve/excerpts.js';
import type { EmittedJs } from '../../../compiler/src/targets/js/index.js';
import {
  DESCRIPTOR_KEY,
  DESCRIPTOR_VERSION,
  LINKER,
  type UnconvertedDescriptor,
} from '../../../format/src/descriptor.js';
import type { KernelTree } from '../../../format/src/tree/nodes.js';
import { visitTree } from '../../../format/src/tree/walk.js';
import { quote, toSource } from './literals.js';
import { accessorName } from './accessors.js';

export interface Surroundings {
  readonly root: string;
  readonly path: string;
  readonly typeChecked: boolean;
  /** Gives the local name of a file's export. */
  importName(file: string, exported: string): string;
  packageName(specifier: string, exported: string): string;
  /** Gives source for the value of an expression, which the file's end evaluates once, when it is first needed. */
  once(expression: string): string;
  /** The same, but the file also tries to evaluate it before its own statements. */
  early(expression: string): string;
}

const KEY = quote(DESCRIPTOR_KEY);

function sharedName({ ordinal }: CompiledKernel): string {
  return `__runwideKernel${ordinal}`;
}

function withCaptures(descriptor: string, names: readonly string[] | undefined): string {
  return names ? `${descriptor.slice(0, -1)}, captures: () => [${names.join(', ')}] }` : descriptor;
}

function refused(name: string, refusal: string, needsGroups: boolean): string {
  return toSource({ version: DESCRIPTOR_VERSION, name, refusal, needsGroups } satisfies UnconvertedDescriptor);
}

export function excerptSource({ parts, name }: Excerpt): string {
  return `(() => {\n${parts.map(({ text }) => `${text};\n`).join('')}return ${name}; })()`;
}

function readSource(reader: Reader, surroundings: Surroundings): string {
  const source = plainSource(reader, surroundings);
  return reader.through ? `(${reader.through})(${source})` : source;
}

function plainSource(reader: Reader, { root, importName, packageName, once }: Surroundings): string {
  switch (reader.in) {
    case 'scope':
      return reader.text + reader.suffix;
    case 'export':
      return importName(reader.file, reader.exported) + reader.suffix;
    case 'package':
      return packageName(reader.specifier, reader.exported) + reader.suffix;
    case 'excerpt':
      return once(excerptSource(reader.excerpt)) + reader.suffix;
    case 'module':
      return `${importName(reader.file, accessorName(root, reader))}()${reader.suffix}`;
    case 'class':
      return `this[${quote(accessorName(root, reader))}](${INSTANCE})${reader.suffix}`;
  }
}

function baseCheck(kernel: CompiledKernel & (ConvertedKernel | OpenKernel), root: string): string {
  if (kernel.assumedBases.length === 0) return '';
  const marks = toSource(kernel.assumedBases.map((accessor) => accessorName(root, accessor)));
  const refusal = 'Its base classes are not the ones that their types promise.';
  return (
    `let __base = this; if (!${marks}.every((mark) => ` +
    `globalThis.Object.hasOwn((__base = globalThis.Object.getPrototypeOf(__base)), mark))) ` +
    `return ${refused(kernel.name, refusal, kernel.kind === 'open' ? kernel.needsGroups : kernel.summary.needsGroups)}; `
  );
}

const HELD = '__held';

/** Methods lose their names where a build turns classes into functions. */
function namedSource({ property, name }: Member): string {
  if (name === undefined) return '';
  return ` && (${HELD}${property}?.name === ${quote(name)} || !/^class\\b/.test(typeof ${HELD} === 'function' ? ${HELD} : ${HELD}.constructor))`;
}

function checkSource({ check, reader }: Guard, surroundings: Surroundings): string {
  switch (check.is) {
    case 'value':
      return `globalThis.Object.is(${HELD}, ${toSource(check.value)})`;
    case 'bigint':
      return `${HELD} === globalThis.BigInt('${check.digits}')`;
    case 'global':
      return `${HELD} === globalThis.${check.name}`;
    case 'table': {
      const same = `(each, i) => globalThis.Object.is(each, ${HELD}[i])`;
      return `${HELD}?.length === ${check.values.length} && ${toSource(check.values)}.every(${same})`;
    }
    case 'stamped': {
      const [mark, held, marked] = [`[${quote(check.stamp.mark)}]`, HELD + check.property, HELD + check.marked];
      // The kernel's own classes in this file lack their stamps only while they are being made.
      const isOwn =
        check.stamp.file === surroundings.path && reader.in === 'scope' && reader.text + reader.suffix === INSTANCE;
      if (isOwn) return `${held}?.${mark} || !${marked}${mark}`;
      // A file that was built apart from the kernel has no stamps at all. There the function of the first call must stay.
      const first = surroundings.once('new globalThis.WeakMap()');
      const stays = `((${first}.get(${marked}) ?? ${first}.set(${marked}, {}).get(${marked}))${mark} ??= ${held}) === ${held}`;
      return `${held}?.${mark} || (!${marked}${mark}${namedSource(check)} && ${stays})`;
    }
    case 'unchanged': {
      const first = surroundings.early(readSource(reader, surroundings) + check.property);
      return `${HELD}${check.property} === ${first}${namedSource(check)}`;
    }
  }
}

/** Gives the first of some names that `Math` no longer has its own function for. */
const FIND_REPLACED =
  '((own) => (names) => names.find((name) => { const f = globalThis.Math[name]; if (f && f === own[name]) return false; ' +
  "return !`${f}`.replace(/\\s/g, '').startsWith(`function${name}(){[native`) || !(own[name] = f); }))({})";

function mathGuards({ functions }: KernelTree, { once }: Surroundings): string[] {
  const names = new Set<string>();
  visitTree(
    functions.filter(({ isBuiltIn }) => !isBuiltIn),
    (node) => node.kind === 'builtin' && node.name.startsWith('Math.') && names.add(node.name.slice('Math.'.length)),
  );
  return names.size > 0 ? [`(${HELD} = ${once(FIND_REPLACED)}(${toSource([...names])})) ? 'Math.' + ${HELD} : `] : [];
}

/** The properties `read` and `changed`. */
function readingSource(kernel: Needs, surroundings: Surroundings): string {
  const values = kernel.readers.map((reader) => readSource(reader, surroundings));
  const read = `(${INSTANCE}) => [${values.join(', ')}]`;
  const guards = kernel.guards.map(
    (guard) =>
      `!(${HELD} = ${readSource(guard.reader, surroundings)}, ${checkSource(guard, surroundings)}) ? ${quote(guard.name)} : `,
  );
  guards.push(...mathGuards(kernel.tree, surroundings));
  const changed = guards.length > 0 ? `, 'changed': (${INSTANCE}, ${HELD}) => ${guards.join('')}void 0` : '';
  return `'read': ${read}${changed}`;
}

/** The properties of a `Part`. */
export function partSource(needs: Needs, surroundings: Surroundings): string {
  return `'tree': ${surroundings.once(quote(JSON.stringify(needs.tree)))}, ${readingSource(needs, surroundings)}`;
}

function convertedBody(kernel: CompiledKernel & (ConvertedKernel | OpenKernel), surroundings: Surroundings): string {
  const check = baseCheck(kernel, surroundings.root);
  const imported = (name: string): string => `, '${name}': ${surroundings.packageName('runwide', `__${name}`)}`;
  const hasLists = kernel.tree.inputs.some(({ shape }) => shape === 'list' || shape === 'rows');
  const mayExpect = kernel.kind === 'open' || kernel.summary.expects;
  const extra = (mayExpect ? imported('findUnmet') : '') + (hasLists ? imported('runInPlace') : '');
  if (kernel.kind === 'converted') {
    return `${check}return { ...${sharedName(kernel)}(), ${readingSource(kernel, surroundings)}${extra} };`;
  }
  const data = toSource({ version: DESCRIPTOR_VERSION, name: kernel.name, needsGroups: kernel.needsGroups });
  return `${check}return { ...${data}, ${partSource(kernel, surroundings)}, 'link': ${surroundings.packageName(LINKER, 'link')}${extra} };`;
}

const INHERITED_BODY =
  'const base = globalThis.Object.getPrototypeOf(this); ' +
  `return globalThis.Object.hasOwn(base, ${KEY}) ? base[${KEY}]() : void 0;`;

/** The static method, on one line, so that every line of the source keeps its number. */
export function descriptorMethod(kernel: CompiledKernel, surroundings: Surroundings): string {
  const body =
    kernel.kind === 'converted' || kernel.kind === 'open'
      ? convertedBody(kernel, surroundings)
      : kernel.kind === 'refused'
        ? `return ${withCaptures(refused(kernel.name, kernel.refusal, kernel.needsGroups), kernel.captures)};`
        : INHERITED_BODY;
  // A subclass's method must have its base's type.
  return `static ${KEY}()${surroundings.typeChecked ? ': unknown' : ''} { ${body} }`;
}

/**
 * What all evaluations of a class share, for the end of its file. A function and a `var` are hoisted, so
 * they work before that point is reached, and a bundler drops them with an unused class.
 */
export function sharedPart(kernel: CompiledKernel & ConvertedKernel): EmittedJs {
  const { inputs, ...tree } = kernel.tree;
  const { name, summary, js, shader } = kernel;
  const data = {
    version: DESCRIPTOR_VERSION,
    name,
    options: tree.options,
    inputs,
    summary,
    tree: JSON.stringify(tree),
    shader,
  };
  const made = `${sharedName(kernel)}Made`;
  const head = `var ${made}; function ${sharedName(kernel)}() { return ${made} ??= { ...${toSource(data)}, 'js':`;
  return {
    code: `${head}\n${js.code} }; }`,
    mappings: js.mappings.map((mapping) => ({ ...mapping, line: mapping.line + 1 })),
  };
}
