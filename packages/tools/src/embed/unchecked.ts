/** Hides generated code from a type checker that runs after the plugin. The user's own code is still checked. */
import type { EmittedJs } from '../../../compiler/src/targets/js/index.js';
import type { Insertion } from './source-map.js';

/** It covers the line after its own. */
const DIRECTIVE = ` // @ts-${'ignore'}`;

/** Where it can, the directive ends the line before, so that errors in the source keep their line numbers. */
export function uncheckedInsertion(source: string, { offset, text }: Insertion): Insertion[] {
  const before = /(?<=^|\n)(.*)\r?\n[ \t]*$/.exec(source.slice(0, offset));
  if (!before || before[1].includes('//')) return [{ offset, text: `${DIRECTIVE}\n${text}` }];
  return [
    { offset: before.index + before[1].length, text: DIRECTIVE },
    { offset, text },
  ];
}

export function uncheckedAppendix({ code, mappings }: EmittedJs): EmittedJs {
  return {
    code: `\n${code}`.replaceAll('\n', `${DIRECTIVE}\n`),
    mappings: mappings.map((mapping) => ({ ...mapping, line: mapping.line + 1 })),
  };
}
