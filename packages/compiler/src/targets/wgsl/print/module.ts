/** Prints a whole WGSL module. */
import { uniformDeclaration } from '../../../../../format/src/contracts/immediates.js';
import type { Triple } from '../../../../../format/src/formula.js';
import { declare, read } from '../../../ir/build.js';
import type { Block, BuiltinName, IrArray, IrFunction } from '../../../ir/nodes.js';
import { valueType } from '../../../ir/types.js';
import { assignedIn, visitExprs } from '../../../ir/walk.js';
import type { Contents } from '../layout.js';
import { COMPUTED_TABLES } from '../legalise/context.js';
import { BUILTINS, literal, typeName } from './expressions.js';
import { Namer } from './namer.js';
import { arrayType, comment, declaredLength, elementType, indent, StatementPrinter } from './statements.js';

/** Each is printed only if the code calls it. */
const HELPERS = {
  from_bits: `// WGSL has no constants for NaN, Infinity, -0 or subnormals.
fn from_bits(bits: u32) -> f32 { return bitcast<f32>(bits); }`,
  opaque: `// The driver cannot know that this changes nothing, so it cannot rearrange arithmetic across it.
fn opaque(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) ^ params.opaque); }`,
  group_or: `var<workgroup> group_bits: atomic<u32>;
var<workgroup> group_tally: u32;
// The union of every thread's bits, as a value that is known to be uniform.
fn group_or(bits: u32, thread: i32) -> u32 {
  if bits != 0u { atomicOr(&group_bits, bits); }
  workgroupBarrier();
  if thread == 0 { group_tally = atomicExchange(&group_bits, 0u); }
  return workgroupUniformLoad(&group_tally);
}`,
};

/** Scheduling sees to it that whole subgroups arrive together, by reasoning that WGSL's analysis cannot follow. */
const SUBGROUP_DIRECTIVES = ['enable subgroups;', 'diagnostic(off, subgroup_uniformity);'];

export function printModule(name: string, body: Block, workgroupSize: Triple, contents: Contents): string {
  const namer = new Namer();
  const declarations = [...printBuffers(contents, namer), ...printFixedArrays(contents, namer)];
  contents.functions.forEach((fn) => namer.name(fn));
  const local = new Namer(namer);
  const sections = [
    printParameters(contents, local),
    declarations,
    printEntry(body, workgroupSize, contents, local),
    ...contents.functions.toReversed().map((fn) => printFunction(fn, contents, new Namer(namer))),
  ].map((lines) => lines.join('\n'));

  const code = sections.join('\n').replace(/\/\/.*/g, '');
  const helpers = Object.entries(HELPERS).flatMap(([helper, text]) => (code.match(`\\b${helper}\\(`) ? [text] : []));
  const directives = /\bsubgroup([A-Z]|_invocation_id\))/.test(code) ? SUBGROUP_DIRECTIVES : [];

  return `${[[comment(name), ...directives].join('\n'), ...sections, ...helpers].filter(Boolean).join('\n\n')}\n`;
}

function printParameters({ layout, parameters, computedWords }: Contents, namer: Namer): string[] {
  if (layout.parameters.length === 0) return [];
  const fields = layout.parameters.slice(computedWords).map(({ type }, i) => {
    return `${parameters[i] ? namer.name(parameters[i]) : 'opaque'}: ${type === 'bool' ? 'u32' : typeName(type)},`;
  });
  if (computedWords > 0) fields.unshift(`${COMPUTED_TABLES.name}: array<vec4<u32>, ${computedWords / 4}>,`);
  return ['struct Params {', ...indent(fields), '}', `${uniformDeclaration(layout)} params: Params;`];
}

function printBuffers({ buffers, forms, layout }: Contents, namer: Namer): string[] {
  return buffers.map((array, binding) => {
    const access = layout.bindings[binding].writable ? 'read_write' : 'read';
    return `@group(0) @binding(${binding}) var<storage, ${access}> ${namer.name(array)}: ${arrayType(array, forms.get(array))};`;
  });
}

function printFixedArrays({ forms }: Contents, namer: Namer): string[] {
  const valuesOf = ({ values, element }: IrArray): string =>
    values!.map((v) => literal(valueType(element), v)).join(', ');
  return [...forms].flatMap(([array, form]) => {
    if (array.space === 'group') return `var<workgroup> ${namer.name(array)}: ${arrayType(array, form)};`;
    return array.space === 'constant' ? `const ${namer.name(array)} = ${arrayType(array)}(${valuesOf(array)});` : [];
  });
}

function printFunction(fn: IrFunction, { forms }: Contents, namer: Namer): string[] {
  // WGSL's parameters cannot be assigned.
  const assigned = assignedIn(fn.body);
  const given = fn.parameters.map((each) => (assigned.has(each) ? { ...each, name: `${each.name}_given` } : each));
  const copies = fn.parameters.flatMap((each, i) => (each === given[i] ? [] : declare(each, read(given[i]))));
  const signature = given.map((each) => `${namer.name(each)}: ${typeName(each.type)}`).join(', ');
  const printer = new StatementPrinter(namer, forms, fn.body);
  const lines = [...printer.block([...copies, ...fn.body]), `return ${printer.expr(fn.result)};`];
  return [`fn ${namer.name(fn)}(${signature}) -> ${typeName(fn.result.type)} {`, ...indent(lines), '}'];
}

function printClearing({ cleared, clearsGroupOr, forms }: Contents, threads: number, namer: Namer): string[] {
  const lines = cleared.flatMap((array) => {
    const [form, at] = [forms.get(array), namer.fresh('at')];
    const element = `${namer.name(array)}[${at}]`;
    const clear = form === 'atomic' ? `atomicStore(&${element}, 0);` : `${element} = ${elementType(array, form)}();`;
    return `for (var ${at} = thread_index; ${at} < ${declaredLength(array, form)}u; ${at} += ${threads}u) { ${clear} }`;
  });
  if (clearsGroupOr) lines.push('atomicStore(&group_bits, 0u);');
  return lines.length > 0 ? [...lines, 'workgroupBarrier();'] : [];
}

function printEntry(body: Block, workgroupSize: Triple, contents: Contents, namer: Namer): string[] {
  const { forms, parameters, cleared } = contents;
  const used = new Set<BuiltinName>(cleared.length > 0 ? ['threadIndex'] : []);
  visitExprs(body, (expr) => void (expr.kind === 'builtin' && used.add(expr.name)));
  const signature = [...used]
    .map((each) => BUILTINS[each]!)
    .map(([name, id, type]) => `@builtin(${id}) ${name}: ${type}`);
  const printer = new StatementPrinter(namer, forms, body);
  const head = parameters.map((each) =>
    printer.declare(each, `params.${namer.name(each)}${each.type === 'bool' ? ' != 0u' : ''}`),
  );
  return [
    `@compute @workgroup_size(${workgroupSize[0]})`,
    `fn main(${signature.join(', ')}) {`,
    ...indent([...head, ...printClearing(contents, workgroupSize[0], namer), ...printer.block(body)]),
    '}',
  ];
}
