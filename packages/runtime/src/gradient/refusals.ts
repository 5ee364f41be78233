/** The errors for calls that have no derivative. */
import type { Site } from '../../../format/src/contracts/values.js';
import type { ConvertedDescriptor } from '../../../format/src/descriptor.js';
import type { KernelTree } from '../../../format/src/tree/nodes.js';
import { visitTree } from '../../../format/src/tree/walk.js';
import { describeSite, errorAt } from '../engines/faults.js';
import { KernelError } from '../errors.js';

/** `why` follows "because". */
export function refusal(subject: string, why: string, site: Site | undefined): KernelError {
  const message = `gradient: ${subject} cannot be differentiated${site ? ` at ${describeSite(site)}` : ''}, because ${why}.`;
  return site ? errorAt(site, 'unsupported', message, {}) : new KernelError('unsupported', message);
}

export const treeOf = ({ tree }: ConvertedDescriptor): KernelTree => JSON.parse(tree) as KernelTree;

/** Where a kernel first names an input, or else where it starts. */
export function siteOfInput(descriptor: ConvertedDescriptor, input?: number): Site {
  const { files, functions, entry } = treeOf(descriptor);
  let found: { name: string; at: readonly number[] } | undefined;
  for (const { name, body } of functions)
    visitTree(body, (node) => node.kind === 'input' && node.id === input && (found ??= { name, at: node.at }));
  const { name, at } = found ?? functions[entry];
  return { file: files[at[0]], line: at[1], column: at[2], function: name };
}

/** Stack traces are cut after a few frames, and an operation's own take more than those. */
const FRAMES = 40;

/** Gives a way to find the line of a callback that is now running. `runner` is the function that called it. */
export function noteCaller(runner: { readonly name: string }): () => Site | undefined {
  const usual = Error.stackTraceLimit;
  Error.stackTraceLimit = FRAMES;
  const trace = new Error();
  Error.stackTraceLimit = usual;
  return () => {
    const frames = trace.stack?.split('\n') ?? [];
    const runs = frames.findIndex((frame) => frame.split(/[\s@.]+/).includes(runner.name));
    const [, file, line, column] = /(?:\(|@|at )([^()]*):(\d+):(\d+)\)?$/.exec(frames[runs - 1] ?? '') ?? [];
    return file ? { file, line: Number(line), column: Number(column) - 1, function: 'the callback' } : undefined;
  };
}
