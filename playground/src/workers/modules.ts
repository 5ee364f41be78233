/** Loads compiled code as a module. A worker has no import map, so its imports are rewritten. */
import { init, parse } from 'es-module-lexer';
import * as runwide from 'runwide';
import * as canvas from 'runwide/canvas';
import * as gradients from 'runwide/gradient';
import * as linker from 'runwide/link';
import * as ops from 'runwide/ops';
import { timedGet } from './calls.js';
import { notePlace, noteProgramUrl } from './errors.js';

const PACKAGES: Readonly<Record<string, object>> = {
  runwide: { ...runwide, get: timedGet },
  'runwide/ops': ops,
  'runwide/canvas': canvas,
  'runwide/gradient': gradients,
  'runwide/link': linker,
};
Object.assign(globalThis, { playgroundPackages: PACKAGES });

const moduleUrl = (code: string): string => URL.createObjectURL(new Blob([code], { type: 'text/javascript' }));

const urls = new Map(
  Object.entries(PACKAGES).map(([name, exports]) => [
    name,
    moduleUrl(`export const { ${Object.keys(exports).join()} } = playgroundPackages[${JSON.stringify(name)}];`),
  ]),
);

function missingModule(name: string, before: string): Error {
  const error = new Error(`The playground has no module "${name}". It has ${[...urls.keys()].join(', ')}.`);
  const lines = before.split('\n');
  notePlace(error, { line: lines.length, column: lines.at(-1)!.length });
  return error;
}

function link(code: string): string {
  return parse(code)[0].reduceRight((text, { type, specifier, start, end }) => {
    if (!specifier) return text;
    const url = urls.get(specifier);
    if (!url) throw missingModule(specifier, text.slice(0, start));
    // Only a dynamic import's span holds its quotes.
    return text.slice(0, start) + (type === 'dynamic' ? `'${url}'` : url) + text.slice(end);
  }, code);
}

/** Each call evaluates the code afresh. */
export async function importCode(code: string): Promise<Record<string, unknown>> {
  await init();
  const url = moduleUrl(link(code));
  noteProgramUrl(url);
  try {
    return { ...(await import(/* @vite-ignore */ url)) };
  } catch (error) {
    if (error instanceof SyntaxError)
      for (const [name, each] of urls) error.message = error.message.replace(each, name);
    throw error;
  } finally {
    URL.revokeObjectURL(url);
  }
}
