/** Finds a file's `tsconfig.json`, and refuses one that cannot be read: its parsers pass over what they do not understand. */
import { parseTsconfig, type TsConfigJsonResolved } from 'get-tsconfig';
import { dirname, join, resolve } from 'pathe';
import { BuildError } from './build-error.js';
import { disk } from './disk.js';

const STRING = /"(?:[^"\\\n]|\\.)*"/.source;
const COMMENT = new RegExp(`${STRING}|(//.*|/\\*[^]*?\\*/)`, 'g');
const LAST_COMMA = new RegExp(`${STRING}|(,)(?=\\s*[\\]}])`, 'g');

function nearest(folder: string, name: string): string | undefined {
  const path = join(folder, name);
  if (disk.fileExists(path)) return path;
  return dirname(folder) === folder ? undefined : nearest(dirname(folder), name);
}

export function configPathOf(file: string): string | undefined {
  return nearest(dirname(file), 'tsconfig.json') ?? nearest(dirname(file), 'jsconfig.json');
}

function unreadable(path: string, reason: string): BuildError {
  return new BuildError(`${path} cannot be read: ${reason}`);
}

function parseJson(path: string): unknown {
  const text = disk.readFile(path);
  if (text === undefined) throw unreadable(path, 'it cannot be opened.');
  if (/^\uFFFD\uFFFD/.test(text)) throw unreadable(path, 'it is not UTF-8. Save it as UTF-8.');
  const blank = (all: string, extra?: string): string => (extra ? extra.replace(/[^\n]/g, ' ') : all);
  const json = text
    .replace(COMMENT, blank)
    .replace(/[^\S\n]/g, ' ')
    .replace(LAST_COMMA, blank);
  try {
    return JSON.parse(json.trim() ? json : '{}');
  } catch (error) {
    const { message } = error as Error;
    const [, reason, position] = /^(.*?)(?: in JSON)? at position (\d+)/.exec(message) ?? [];
    if (!reason) throw unreadable(path, `it is not valid JSON. ${message.replace(/\s+/g, ' ')}`);
    throw unreadable(path, `line ${json.slice(0, +position).split('\n').length} is not valid JSON. ${reason}.`);
  }
}

function checkSyntax(path: string, seen = new Set<string>()): void {
  if (seen.has(path)) return;
  const json = parseJson(path);
  if (typeof json !== 'object' || !json || Array.isArray(json)) throw unreadable(path, 'it must hold an object.');
  for (const base of [(json as { extends?: unknown }).extends].flat()) {
    if (typeof base !== 'string' || !base.startsWith('.')) continue;
    const found = [base, `${base}.json`].map((name) => resolve(dirname(path), name)).find(disk.fileExists);
    if (found) checkSyntax(found, seen.add(path));
  }
}

/** With what it extends. */
export function readConfig(path: string): TsConfigJsonResolved {
  checkSyntax(path);
  try {
    return parseTsconfig(path);
  } catch (error) {
    throw unreadable(path, (error as Error).message);
  }
}

/** A kernel's imports, and so what it compiles to, depend on the config. */
export function checkConfig(file: string): void {
  const path = configPathOf(file);
  if (path) readConfig(path);
}
