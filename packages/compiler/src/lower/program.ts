/** From a flat program to the typed IR, for known kinds of input. */
import type { InputKind } from '../../../format/src/descriptor.js';
import { getOrAdd } from '../../../format/src/maps.js';
import type { KernelTree } from '../../../format/src/tree/nodes.js';
import type { IrKernel } from '../ir/nodes.js';
import { simplify } from '../simplify/index.js';
import type { FlatProgram } from './flat.js';
import { Graph } from './kinds/graph.js';
import { inferTypes } from './kinds/index.js';
import type { LikelyKinds } from './kinds/inputs.js';
import { writeBody, type TypedBody } from './typed/index.js';
import { KnownRules } from './typed/known-rules.js';

export interface Expanded {
  readonly graph: Graph;
  readonly kernels: Map<string, IrKernel>;
  likely?: LikelyKinds;
}

const expansions = new WeakMap<FlatProgram, Expanded>();

export function expandedOf(program: FlatProgram): Expanded {
  return getOrAdd(expansions, program, () => ({ graph: new Graph(program), kernels: new Map() }));
}

export function writeForKinds(graph: Graph, kinds: readonly InputKind[]): TypedBody {
  const typing = inferTypes(graph, kinds);
  return writeBody(graph, (writer) => new KnownRules(writer, typing));
}

/** The same object for the same kinds. */
export function lowerProgram(
  { name, options }: KernelTree,
  program: FlatProgram,
  kinds: readonly InputKind[],
): IrKernel {
  const { graph, kernels } = expandedOf(program);
  const key = kinds.join();
  return getOrAdd(kernels, key, () => simplify({ name, options, body: writeForKinds(graph, kinds).body }));
}
