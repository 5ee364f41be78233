/**
 * The `ts` and `tsx` blocks of a Markdown page. Each is a whole module that is type-checked, built and run. Words
 * after `ts` change that:
 *
 * - `continued`: it goes on from the block before it.
 * - `fragment`: it is not tested.
 * - `no-run`: it is only checked and built.
 * - `RW301`: it must give that diagnostic, and is run only if it says what it prints.
 *
 * A comment `// → text` says that the text is printed.
 */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../..', import.meta.url));

export interface Snippet {
  /** The page and the line. */
  place: string;
  extension: string;
  code: string;
  prints: string[];
  diagnostics: string[];
  runs: boolean;
}

export const PAGES = [
  ...readdirSync(root).filter((name) => name === 'README.md' || name === 'CONTRIBUTING.md'),
  ...readdirSync(join(root, 'docs')).flatMap((name) => (name.endsWith('.md') ? [`docs/${name}`] : [])),
];

export function snippetsOf(page: string): Snippet[] {
  const text = readFileSync(join(root, page), 'utf8');
  const snippets: Snippet[] = [];
  for (const { 1: extension, 2: info, 3: block, index } of text.matchAll(/^ *```(tsx?)\b(.*)\n([^]*?)^ *```$/gm)) {
    const place = `${page}:${text.slice(0, index).split('\n').length}`;
    const words = info.split(' ').filter(Boolean);
    const unknown = words.find((word) => !/^(continued|fragment|no-run|RW\d{3})$/.test(word));
    if (unknown) throw new Error(`${place}: a snippet cannot be marked "${unknown}".`);
    if (words.includes('fragment')) continue;

    const code = (words.includes('continued') ? snippets.pop()!.code : '') + block;
    const diagnostics = words.filter((word) => word.startsWith('RW'));
    const prints = [...code.matchAll(/\/\/ → (.*)/g)].map((match) => match[1]);
    snippets.push({
      place,
      extension,
      code,
      prints,
      diagnostics,
      runs: (diagnostics.length === 0 || prints.length > 0) && !words.includes('no-run'),
    });
  }
  return snippets;
}
