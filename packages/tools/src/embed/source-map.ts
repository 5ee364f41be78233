/** Edits a text and maps the result back. */
import {
  decodedMappings,
  encodedMappings,
  type SourceMapSegment,
  TraceMap,
  traceSegment,
} from '@jridgewell/trace-mapping';
import MagicString from 'magic-string';
import type { Site } from '../../../compiler/src/ir/nodes.js';
import type { EmittedJs } from '../../../compiler/src/targets/js/index.js';

export interface SourceMap {
  version: 3;
  /** Absolute paths. The edited file is the first. */
  sources: string[];
  sourcesContent: (string | null)[];
  names: string[];
  mappings: string;
}

export interface Edited {
  readonly code: string;
  /** Made on demand. With `oneSource`, code from other files is mapped to its call, as Rollup and Vite need. */
  map(options?: { oneSource?: boolean }): SourceMap;
}

export interface Insertion {
  readonly offset: number;
  readonly text: string;
}

export interface Placement {
  readonly offset: number;
  readonly before: string;
  readonly after: string;
}

export interface Edits {
  readonly path: string;
  readonly text: string;
  readonly insertions: readonly Insertion[];
  /** Each starts on a line of its own, after the text. */
  readonly appendices: readonly EmittedJs[];
  /** Where they go instead, in a file that is more than one script. */
  readonly appendAt?: Placement;
  /** The file that a mapping names. */
  sourceOf(name: string): { path: string; text?: string };
}

/**
 * Some debuggers bind a line's breakpoint only to its leftmost mapping. In the kernel's own file that must be
 * the copy that runs, so it takes column 0. Other modules serve the host too, so there the two copies tie.
 */
function columnOf(site: Site, lines: readonly string[]): number {
  let outermost = site;
  while (outermost.caller) outermost = outermost.caller;
  return site.file === outermost.file ? 0 : Math.max(lines[site.line - 1]?.search(/\S/) ?? 0, 0);
}

/** `start` is the line of the first appendix. */
function mapOf(body: MagicString, start: number, edits: Edits, oneSource = false): SourceMap {
  const { path, text, appendices, sourceOf } = edits;
  const sources = new Map<string, string | null>([[path, text]]);
  const texts = new Map<string, string[]>();
  const lines = body.generateDecodedMap({ hires: 'boundary' }).mappings as SourceMapSegment[][];
  let next = start;
  for (const { code, mappings } of appendices) {
    const first = next;
    // A segment without a source keeps a line from being read as part of the one before.
    for (let count = code.split('\n').length; count > 0; count--) lines[next++] = [[0]];
    for (const { line, column, site: innermost } of mappings) {
      let site: Site | undefined = innermost;
      while (oneSource && site && sourceOf(site.file).path !== path) site = site.caller;
      if (!site) continue;
      const source = sourceOf(site.file);
      if (!sources.has(source.path)) sources.set(source.path, source.text ?? null);
      if (!texts.has(source.path)) texts.set(source.path, source.text?.split('\n') ?? []);
      lines[first + line] = [
        [column, [...sources.keys()].indexOf(source.path), site.line - 1, columnOf(site, texts.get(source.path)!)],
      ];
    }
  }
  const map = { version: 3 as const, sources: [...sources.keys()], sourcesContent: [...sources.values()], names: [] };
  return {
    ...map,
    mappings: encodedMappings(new TraceMap({ ...map, mappings: Array.from(lines, (line) => line ?? []) })),
  };
}

export function edit(edits: Edits): Edited {
  const body = new MagicString(edits.text);
  for (const { offset, text } of edits.insertions) body.appendLeft(offset, text);
  const { offset, before, after } = edits.appendAt ?? { offset: edits.text.length, before: '', after: '' };
  const start = `${body.slice(0, offset)}${before}`.split('\n').length;
  body.appendLeft(offset, [before, ...edits.appendices.map((each) => each.code), after].join('\n'));
  return { code: body.toString(), map: (options) => mapOf(body, start, edits, options?.oneSource) };
}

/** The mappings from a later tool's output, through its input `inner`, to the sources. */
export function mapThrough(mappings: string, inner: SourceMap): string {
  const traced = new TraceMap(inner);
  const lines = decodedMappings(new TraceMap({ ...inner, mappings })).map((line) =>
    line.map((segment): SourceMapSegment => {
      const found = segment.length === 1 ? null : traceSegment(traced, segment[2], segment[3]);
      return found && found.length !== 1 ? [segment[0], found[1], found[2], found[3]] : [segment[0]];
    }),
  );
  return encodedMappings(new TraceMap({ ...inner, mappings: lines }));
}
