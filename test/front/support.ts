import { compile } from '../../packages/tools/src/compiler.js';

export interface Parts {
  /** Before the class. */
  before?: string;
  members?: string;
  /** Has `i`, and `this.out` and `this.ints`. */
  run?: string;
}

export function sourceOf({ before = '', members = '', run = '' }: Parts) {
  return `import { Kernel, localArray } from 'runwide';
${before}
export class Sample extends Kernel {
  out = new Float32Array(8);
  ints = new Int32Array(8);
  ${members}
  run() {
    const i = this.getGlobalId();
    ${run}
  }
}`;
}

/** Each diagnostic as its code and the text that it underlines. */
export function findingsIn(source: string, fileName?: string) {
  return compile(source, { fileName }).diagnostics.map(
    ({ code, location: { lineText, column, length } }) => `${code} ${lineText.slice(column, column + length)}`,
  );
}
