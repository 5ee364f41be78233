/** The scripts of `.vue` and `.svelte` files. */
import type { Edits, Placement } from './source-map.js';

export const COMPONENT_FILE = /^[^?]*\.(vue|svelte)$/;

const ATTRIBUTES = `((?:\\s(?:[^>"']|"[^"]*"|'[^']*')*)?)`;
/** Comments and Svelte's `head` are matched only to be passed over. */
const SCRIPT = new RegExp(
  `<!--[^]*?-->|<svelte:head>[^]*?</svelte:head>|(<script${ATTRIBUTES}(?<!/)>)([^]*?)</script\\s*>`,
  'g',
);

interface Script {
  readonly attributes: string;
  readonly start: number;
  readonly end: number;
}

export function isComponent(path: string): boolean {
  return /\.(vue|svelte)$/.test(path);
}

function scriptsIn(source: string): Script[] {
  return [...source.matchAll(SCRIPT)].flatMap(({ 1: tag, 2: attributes, 3: code, index }) =>
    tag && !/\s(src|type)\s*=/.test(attributes)
      ? [{ attributes, start: index + tag.length, end: index + tag.length + code.length }]
      : [],
  );
}

const NAME = /[\p{ID_Start}$_][\p{ID_Continue}$]*/gu;
const KEYWORD = new RegExp(
  '^(arguments|await|break|case|catch|class|const|continue|debugger|default|delete|do|else|enum|eval|export|extends|false|' +
    'finally|for|function|if|implements|import|in|instanceof|interface|let|new|null|package|private|protected|public|' +
    'return|static|super|switch|this|throw|true|try|typeof|var|void|while|with|yield)$',
);

/**
 * Statements that stand for what the markup, or a parent through an exported prop, may do to the scripts' variables.
 * Without them the compiler would take those for constants.
 */
function outsideWrites(scripts: string, markup: string): string {
  const namesIn = (text: string): string[] => text.match(NAME) ?? [];
  const matching = (pattern: RegExp): string => (scripts.match(pattern) ?? []).join(' ');
  const exposed = new Set(namesIn(`${markup} ${matching(/\bexport\s*(\{[^}]*|(let|var)\b([^;\n]|(?<=,\s*)\n)*)/g)}`));
  const fixed = new Set(namesIn(matching(/\b(function|class)\s+[\p{ID_Continue}$]+/gu)));
  const names = [...new Set(namesIn(scripts))].filter(
    (name) => exposed.has(name) && !fixed.has(name) && !KEYWORD.test(name),
  );
  return names.map((name) => `\n;${name} = ${name};`).join('');
}

/** The scripts as one module, with spaces for all else, so that every place keeps its offset, line and column. */
export function scriptsOf(source: string): string {
  let [text, markup] = ['', ''];
  for (const { start, end } of scriptsIn(source)) {
    const before = source.slice(text.length, start);
    markup += before;
    text += before.replace(/[^\r\n]/g, ' ').replace(/ $/, ';') + source.slice(start, end);
  }
  return text + outsideWrites(text, markup + source.slice(text.length));
}

/** The extension that the scripts would have as a file. */
export function languageOf(source: string): string {
  const languages = scriptsIn(source).map(({ attributes }) => /\slang\s*=\s*["']?([jt]sx?)\b/.exec(attributes)?.[1]);
  return `.${languages.find(Boolean) ?? 'js'}`;
}

/** The script that runs once, and not for each instance of the component. It is added if there is none. */
function moduleScript(path: string, source: string): Placement {
  const isVue = path.endsWith('.vue');
  const found = scriptsIn(source).find(({ attributes }) =>
    isVue ? !/\ssetup\b/.test(attributes) : /\s(context\s*=\s*["']?)?module\b/.test(attributes),
  );
  if (found) return { offset: found.end, before: '', after: '' };
  const language = languageOf(source).slice(1);
  const hasLanguage = scriptsIn(source).some(({ attributes }) => /\slang\s*=/.test(attributes));
  const attributes = `${isVue ? '' : ' module'}${hasLanguage ? ` lang="${language}"` : ''}`;
  return { offset: source.length, before: `\n<script${attributes}>`, after: '</script>\n' };
}

/** A user's string must not end the script. */
const escaped = (code: string): string => code.replace(/<(?=\/script)/gi, '<\\');

/** Moves a file's edits into its scripts. `accessors` go beside the kernel, where they see its script's variables. */
export function inComponent(edits: Edits, accessors: readonly string[]): Edits {
  const { path, text, insertions, appendices } = edits;
  const inLast = scriptsIn(text).findLast(({ start, end }) =>
    insertions.some(({ offset }) => offset >= start && offset < end),
  );
  const added = inLast && accessors.length > 0 ? [{ offset: inLast.start, text: accessors.join(' ') }] : [];
  return {
    ...edits,
    insertions: [...insertions, ...added].map(({ offset, text }) => ({ offset, text: escaped(text) })),
    appendices: appendices.map((each) => ({ ...each, code: escaped(each.code) })),
    appendAt: moduleScript(path, text),
  };
}
