/** Converts one kernel class to its tree. */
import { KERNEL_METHODS } from '../../../../format/src/tree/builtins.js';
import type { KernelTree } from '../../../../format/src/tree/nodes.js';
import { TreeBuilder } from './builder.js';
import { findInstanceMember, findStaticMember, isField, type KernelClass, ownMembers } from '../source/classes.js';
import { functionId } from './functions.js';
import { createWorld, KERNEL } from '../resolve/meaning.js';
import { memberOf } from '../resolve/members.js';
import { readOptions } from './options.js';
import type { Checked } from '../source/programs.js';
import { hasModifier, initializerOf, isFunctionValue, plainName, unwrap } from '../source/syntax.js';
import { ts } from '../source/typescript.js';

export interface Conversion {
  readonly builder: TreeBuilder;
  /** Absent if there is no `run()` to start from. With findings, it holds stand-ins. */
  readonly tree?: KernelTree;
}

/** Whether there is anything to compile: an abstract class, or a mixin without `run()`, never runs. */
export function isRunnable({ node, chain }: KernelClass): boolean {
  const run = findInstanceMember(chain, 'run');
  return !hasModifier(node, ts.ModifierFlags.Abstract) && !!run && !hasModifier(run, ts.ModifierFlags.Abstract);
}

/**
 * Whether the class runs exactly what a published ancestor's descriptor does: the classes in between
 * change nothing but data.
 */
export function onlyAddsData({ chain }: KernelClass): boolean {
  const first = chain.findIndex((node) => node.getSourceFile().isDeclarationFile);
  if (first < 0 || hasModifier(chain[first], ts.ModifierFlags.Abstract)) return false;
  const published = chain.slice(first);
  return chain
    .slice(0, first)
    .flatMap(ownMembers)
    .every((member) => {
      const name = plainName(member.name);
      if (name === undefined) return true;
      if (hasModifier(member, ts.ModifierFlags.Static)) return name !== 'options' && !findStaticMember(published, name);
      const inherited = findInstanceMember(published, name);
      const value = initializerOf(member);
      const isData = isField(member) && !(value && isFunctionValue(unwrap(value)));
      return inherited
        ? isData && isField(inherited) && !holdsFunction(inherited)
        : isData || !KERNEL_METHODS.includes(name);
    });
}

function holdsFunction({ type }: ts.PropertyDeclaration | ts.ParameterDeclaration): boolean {
  return !!type && ts.isFunctionTypeNode(type);
}

export function convertKernel(checked: Checked, kernel: KernelClass): Conversion {
  const world = createWorld(checked, kernel);
  const builder = new TreeBuilder(world);
  const run = memberOf(world, KERNEL, 'run');
  if (run?.kind !== 'function') {
    const { reason, subject } =
      run?.kind === 'refusal' ? run : ({ reason: 'changing-function', subject: 'run' } as const);
    builder.refuse(undefined, kernel.node.name ?? kernel.node, reason, subject);
    return { builder };
  }
  const options = readOptions(builder);
  const entry = functionId(builder, run);
  const isWhole = builder.drain();
  return {
    builder,
    tree: isWhole ? { name: kernel.name, options, inputs: builder.inputs, entry, ...builder.module } : undefined,
  };
}
