/**
 * From a tree to the typed IR, in three stages. `expand/` inlines calls and takes objects apart, `kinds/`
 * gives each number a type, and `typed/` writes the IR with its conversions and checks.
 */
import type { InputUse } from '../../../format/src/descriptor.js';
import { pushTo } from '../../../format/src/maps.js';
import type { KernelTree } from '../../../format/src/tree/nodes.js';
import { sharingOf } from '../analysis/sharing/index.js';
import type { IrKernel, Type } from '../ir/nodes.js';
import { simplify } from '../simplify/index.js';
import { Conditions } from './kinds/conditions.js';
import { inferTypes, type Cause } from './kinds/index.js';
import { guessKinds, usesOf, type LikelyKinds } from './kinds/inputs.js';
import { expanded, lower } from './known-kinds.js';
import type { Problem } from './problems.js';
import { GeneralRules } from './typed/general-rules.js';
import { writeBody } from './typed/index.js';

/** Errors and warnings. The other functions here need a tree without errors. */
export function findProblems(tree: KernelTree): Problem[] {
  const { problems } = expanded(tree).graph.program;
  if (problems.length > 0) return [...problems];
  const conflict = sharingOf(lower(tree, likelyKinds(tree).kinds), tree.inputs).evidentConflict();
  if (!conflict) return [];
  const { write, other } = conflict;
  const subject = `One item writes an element of \`${write.array}\` here, and another ${other.writes ? 'writes' : 'reads'} it on line ${other.site.line}`;
  return [{ reason: 'shared-write', subject, site: write.site }];
}

export function likelyKinds(tree: KernelTree): LikelyKinds {
  const known = expanded(tree);
  return (known.likely ??= guessKinds(known.graph));
}

export function inputUses(tree: KernelTree): InputUse[] {
  return usesOf(expanded(tree).graph);
}

/** The kernel for any kinds of input, with the source's variables kept for a debugger. */
export function lowerGeneral(tree: KernelTree): IrKernel {
  const { graph } = expanded(tree);
  const conditions = new Conditions(graph);
  const { body } = writeBody(graph, (writer) => new GeneralRules(writer, conditions));
  return simplify({ name: tree.name, options: tree.options, body }, { keepNames: true });
}

export interface InferredKind {
  readonly type: Type;
  readonly cause?: Cause;
}

/** The types that each of the tree's variables takes, for the likeliest inputs. A helper's may have several. */
export function inferredKinds(tree: KernelTree): Map<number, InferredKind[]> {
  const { graph } = expanded(tree);
  const typing = inferTypes(graph, likelyKinds(tree).kinds);
  const types = new Map<number, InferredKind[]>();
  const later = graph.program.cells.filter(({ variable }) => variable);
  for (const [id, cell] of graph.program.bindings) {
    const lifetimes = [cell, ...later.filter(({ variable }) => variable === cell)];
    for (const each of lifetimes) pushTo(types, id, { type: typing.type(each), cause: typing.causeOf(each) });
  }
  return types;
}
