/** Lays out a legalised kernel's arrays, bindings and parameters. */
import { wordsIn } from '../../../../format/src/contracts/status.js';
import type { Binding, Layout, Parameter } from '../../../../format/src/contracts/wgsl.js';
import { fixedLengthOf } from '../../ir/build.js';
import type { Block, IrArray, IrFunction, Variable } from '../../ir/nodes.js';
import { ELEMENT_BYTES } from '../../ir/types.js';
import { type AccessNode, functionBlock, functionsOf, visitAccesses, visitExprs } from '../../ir/walk.js';
import { type Context, GROUP_OR } from './legalise/context.js';

/** What WGSL declares an array's elements as: so many to a vector, or atomics. Every access must go through that form. */
export type Form = number | 'atomic';

export function widthOf(access: AccessNode): number {
  return access.kind === 'loadVector'
    ? access.results.length
    : access.kind === 'storeVector'
      ? access.values.length
      : 1;
}

/** What a module holds, and the layout that follows from it. */
export interface Contents {
  readonly functions: readonly IrFunction[];
  readonly forms: ReadonlyMap<IrArray, Form>;
  /** In the order of the layout's bindings. */
  readonly buffers: readonly IrArray[];
  /** The layout's parameters are so many words of computed tables, then these, then `zero` if anything is opaque. */
  readonly computedWords: number;
  readonly parameters: readonly Variable[];
  /** The group arrays that the entry point clears before anything else. */
  readonly cleared: readonly IrArray[];
  readonly clearsGroupOr: boolean;
  readonly layout: Layout;
}

/** WebGPU counts each group variable in whole blocks of this many bytes. */
const GROUP_BLOCK = 16;

export function layOut(body: Block, context: Context): Contents {
  const called = functionsOf(body);
  const functions = called.filter((fn) => fn !== GROUP_OR);
  const usesGroupOr = called.includes(GROUP_OR);
  const blocks = [body, ...functions.map(functionBlock)];
  const forms = formsOf(blocks);

  const { variables, parameters: scalars } = parametersOf(blocks, context);
  const parameters = [...context.computedWords, ...scalars];
  const parameterBytes = parameters.reduce((bytes, { type }) => bytes + 4 * wordsIn(type), 0);
  const buffers = [...context.bindings.keys()].filter((array) => forms.has(array));
  const rank = (array: IrArray): number => Number(context.bindings.get(array)) + 1 || Infinity;
  buffers.sort((a, b) => rank(a) - rank(b) || 0);
  const bindings = buffers.map((array): Binding => {
    const holds = context.bindings.get(array)!;
    const writable = typeof holds === 'number' ? context.request.writable[holds] : holds !== 'tables';
    return { holds, name: array.name, writable };
  });
  if (parameterBytes > 0) {
    bindings.push({ holds: 'parameters', name: 'params', writable: false });
  }

  const groupBytes = [...forms.keys()]
    .filter((array) => array.space === 'group')
    .map((array) => Math.ceil((fixedLengthOf(array) * ELEMENT_BYTES[array.element]) / GROUP_BLOCK) * GROUP_BLOCK)
    .reduce((a, b) => a + b, usesGroupOr ? 2 * GROUP_BLOCK : 0);
  const { tables, checks, logs } = context;

  // A device keeps two storage bindings apart from the arrays'.
  const hasRoom = bindings.filter(({ holds }) => holds === 'status' || holds === 'tables').length < 2;
  const hasStoredParameters = (context.computedWords.length > 0 && hasRoom) || undefined;
  const computations = context.computations.length > 0 ? context.computations : undefined;
  const layout = {
    bindings,
    parameters,
    parameterBytes,
    groupBytes,
    tables,
    hasStoredParameters,
    computations,
    checks,
    logs,
  };
  const { dirtyGroupMemory = false } = context.request;
  const cleared = [...forms.keys()].filter(({ space, scratch }) => dirtyGroupMemory && space === 'group' && !scratch);
  return {
    functions,
    forms,
    buffers,
    computedWords: context.computedWords.length,
    parameters: variables,
    cleared,
    clearsGroupOr: dirtyGroupMemory && usesGroupOr,
    layout,
  };
}

function formsOf(blocks: readonly Block[]): Map<IrArray, Form> {
  const forms = new Map<IrArray, Form>();
  for (const block of blocks) {
    visitAccesses(block, (access) => {
      const form = access.kind === 'atomic' ? 'atomic' : widthOf(access);
      if (form !== 1 || !forms.has(access.array)) forms.set(access.array, form);
    });
  }
  return forms;
}

function parametersOf(blocks: readonly Block[], context: Context): { variables: Variable[]; parameters: Parameter[] } {
  const used = new Set<Variable>();
  let opaque = false;
  for (const block of blocks) {
    visitExprs(block, (expr) => {
      if (expr.kind === 'variable' && context.parameters.has(expr.variable)) used.add(expr.variable);
      opaque ||= expr.kind === 'op' && expr.op === 'opaque';
    });
  }
  // Wide values need 8-byte alignment, which they have if they come first.
  const variables = [...used].sort((a, b) => wordsIn(b.type) - wordsIn(a.type));
  const parameters = variables.map((variable) => context.parameters.get(variable)!);
  return { variables, parameters: opaque ? [...parameters, { kind: 'zero', type: 'u32' }] : parameters };
}
