/** Loads compiled code as a module. A worker has no import map, so its imports are rewritten. */
import { init, parse } from 'es-module-lexer';
import * as runwide from 'runwide';
import * as ops from 'runwide/ops';

const PACKAGES: Readonly<Record<string, object>> = { runwide, 'runwide/ops': ops };
Object.assign(globalThis, { playgroundPackages: PACKAGES });

const moduleUrl = (code: string): string => URL.createObjectURL(new Blob([code], { type: 'text/javascript' }));

const urls = new Map(
  Object.entries(PACKAGES).map(([name, exports]) => [
    name,
    moduleUrl(`export const { ${Object.keys(exports).join()} } = playgroundPackages[${JSON.stringify(name)}];`),
  ]),
);

export async function importCode(code: string): Promise<{ default?: unknown }> {
  await init();
  const linked = parse(code)[0].reduceRight((text, found) => {
    if (found.type !== 'static' && found.type !== 'reexport-star') return text;
    const url = urls.get(found.specifier);
    if (!url)
      throw new Error(`The playground has no module "${found.specifier}". It has ${[...urls.keys()].join(' and ')}.`);
    return text.slice(0, found.start) + url + text.slice(found.end);
  }, code);
  const url = moduleUrl(linked);
  return import(/* @vite-ignore */ url).finally(() => URL.revokeObjectURL(url));
}
