/** Gives a derived kernel a descriptor, so that it is an ordinary kernel to the engines. */
import type { JsLoader, JsProgram } from '../../../format/src/contracts/js.js';
import { DESCRIPTOR_VERSION, type ConvertedDescriptor, type InputKind } from '../../../format/src/descriptor.js';
import type { Input } from '../../../format/src/tree/nodes.js';
import { estimateCost } from '../analysis/cost.js';
import type { Expr, IrArray, IrKernel } from '../ir/nodes.js';
import { deserialise, serialise } from '../ir/serialise.js';
import { hasExpr, reads, visitAccesses, writes } from '../ir/walk.js';
import { printLoader } from '../targets/js/body.js';
import { Places } from '../targets/js/places.js';

const MOST_DESCRIPTORS = 1024;

/** Engines keep their programs by descriptor, and many derivatives come to the same code. */
const descriptors = new Map<string, ConvertedDescriptor>();

function compileJs<T>(code: string): T {
  // eslint-disable-next-line no-new-func -- Where a page forbids it, the runtime names another back end.
  return (new Function(`'use strict'; return ${code};`) as () => T)();
}

let mayMakeCode: boolean | undefined;

export function canRunOnJs(): boolean {
  try {
    return (mayMakeCode ??= compileJs<boolean>('true'));
  } catch {
    return (mayMakeCode = false);
  }
}

/** The code is printed when `js` first runs it. */
function jsProgramOf(kernel: IrKernel, kinds: InputKind[]): JsProgram {
  const places = new Places();
  const order = [0, 1, 2] as const;
  let loader: JsLoader | undefined;
  const load: JsLoader = (...args) => {
    const lines = loader
      ? []
      : printLoader('load', { ...kernel, hasLongSums: true }, { order, places, hooks: false, rank: 3 });
    loader ??= compileJs<{ load: JsLoader }>(`{${lines.map(({ text }) => text).join('\n')}}`).load;
    return loader(...args);
  };
  return { general: load, likely: { load, kinds, alsoWhole: [], steps: [1], holds: 0 }, order, ...places.tables };
}

function describe(tree: string, inputs: Input[], kinds: InputKind[]): ConvertedDescriptor {
  const kernel = deserialise(tree);
  const { name, options, body } = kernel;
  const uses = inputs.map(() => ({ used: true, read: false, written: false }));
  visitAccesses(body, (access) => {
    const use = uses[access.array.input ?? -1];
    if (use) Object.assign(use, { read: use.read || reads(access), written: use.written || writes(access) });
  });
  const summary = {
    uses,
    needsGroups: false,
    usesGroupIds: false,
    usesRandom: hasExpr(body, (expr) => expr.kind === 'builtin' && expr.name === 'seed'),
    logs: false,
    cost: estimateCost(kernel),
    // Its atomics are all written out.
    sharing: { steps: [1], holds: 0, aligned: inputs.map((_, input) => input), areAligned: 0 },
  };
  const js = jsProgramOf(kernel, kinds);
  return { version: DESCRIPTOR_VERSION, name, options, inputs, tree, isLowered: true, read: () => [], summary, js };
}

export interface Program {
  readonly descriptor: ConvertedDescriptor;
  /** By input of the descriptor: its number in the kernel as it was given. */
  readonly inputs: readonly number[];
}

/** `kindOf` gives the kinds of the params. The one that is `changing` has another value at each call. */
export function programOf(kernel: IrKernel, kindOf: (input: number) => InputKind, changing = -1): Program {
  const given: number[] = [];
  const inputs: Input[] = [];
  const kinds: InputKind[] = [];
  const tree = serialise(kernel, (node) => {
    const own = node as IrArray | Extract<Expr, { kind: 'param' }>;
    const isInput = 'space' in own ? own.input !== undefined : own.kind === 'param';
    if (!isInput) return node;
    const { name, input } = own;
    if (!given.includes(input!)) {
      given.push(input!);
      inputs.push({
        name,
        root: -1,
        isChanging: input === changing || undefined,
        ...('space' in own ? { shape: 'array', elements: [own.element] } : { shape: 'number' }),
      });
      kinds.push('space' in own ? own.element : kindOf(input!));
    }
    return { ...own, input: given.indexOf(input!) };
  });
  const key = `${kinds} ${tree}`;
  if (!descriptors.has(key)) {
    if (descriptors.size === MOST_DESCRIPTORS) descriptors.delete(descriptors.keys().next().value!);
    descriptors.set(key, describe(tree, inputs, kinds));
  }
  return { descriptor: descriptors.get(key)!, inputs: given };
}
