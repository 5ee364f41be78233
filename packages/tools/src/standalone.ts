/** `runwide/standalone`: the runtime and the compiler in one module that needs no build, for a page or a notebook. */
import * as runtime from 'runwide';
import * as canvas from 'runwide/canvas';
import * as gradients from 'runwide/gradient';
import * as link from 'runwide/link';
import * as ops from 'runwide/ops';
import { CATALOGUE } from '../../compiler/src/diagnostics/catalogue.js';
import { ts } from '../../compiler/src/front/source/typescript.js';
import { getOrAdd } from '../../format/src/maps.js';
import { compile, type CompileOptions, formatDiagnostic } from './compiler.js';
import { renameModules } from './embed/module-specifiers.js';
import { type PluginOptions, report } from './plugins/options.js';

export * from 'runwide';
export { gradient } from 'runwide/gradient';
export * from './compiler.js';
export { canvas, ops };

export interface LoadOptions extends CompileOptions, PluginOptions {}

const ENTRIES: Record<string, object> = {
  runwide: runtime,
  'runwide/ops': ops,
  'runwide/canvas': canvas,
  'runwide/gradient': gradients,
  'runwide/link': link,
};
/** A loaded module cannot import this one by its address: a notebook may have evaluated it from text. */
const ENTRIES_KEY = `runwide ${Math.random()}`;

const entryAddresses = new Map<string, string>();
let loads = 0;

/** Node imports no `blob:` address, and a page's policy is likelier to allow one than `data:`. */
function addressOf(code: string): string {
  if (typeof location !== 'object' || !location) return `data:text/javascript,${encodeURIComponent(code)}#${loads++}`;
  return URL.createObjectURL(new Blob([code], { type: 'text/javascript' }));
}

function addressFor(specifier: string): string {
  if (/^\.{0,2}\//.test(specifier)) return new URL(specifier, globalThis.location?.href ?? import.meta.url).href;
  if (!Object.hasOwn(ENTRIES, specifier)) return specifier;
  return getOrAdd(entryAddresses, specifier, () => {
    Object.defineProperty(globalThis, Symbol.for(ENTRIES_KEY), { value: ENTRIES });
    const names = Object.keys(ENTRIES[specifier]).join(', ');
    const entry = `globalThis[Symbol.for('${ENTRIES_KEY}')]['${specifier}']`;
    return addressOf(`export const { ${names} } = ${entry};`);
  });
}

/** Compiles a module's text, runs it, and gives its exports. Each call runs it afresh. */
export async function load<Exports = Record<string, unknown>>(
  source: string,
  { strict, ...options }: LoadOptions = {},
): Promise<Exports> {
  const compiled = compile(source, options);
  const syntaxError = compiled.diagnostics.find(({ code }) => code === CATALOGUE['syntax-error'].code);
  if (syntaxError) throw new SyntaxError(formatDiagnostic(syntaxError));
  const failure = report(compiled.diagnostics, { strict }, console.warn);
  if (failure) throw new Error(failure);

  const { outputText } = ts.transpileModule(compiled.code, {
    fileName: 'module.js',
    compilerOptions: { target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.ESNext, verbatimModuleSyntax: true },
    transformers: { after: [renameModules(addressFor)] },
  });
  // Its lines are not the source's, so a stack trace must not give them under the source's name.
  const name = (options.fileName ?? 'kernel.ts').replace(/\.\w+$/, '.compiled.js');
  const address = addressOf(`${outputText}\n//# source${'URL'}=${encodeURI(name)}`);
  try {
    return await import(/* @vite-ignore */ /* webpackIgnore: true */ address);
  } finally {
    if (address.startsWith('blob:')) URL.revokeObjectURL(address);
  }
}
