import { dirname, relative } from 'pathe';
import type { Edited } from './source-map.js';

/** The code, with its source map in a last comment. */
export function withInlineMap(path: string, output: Edited): string {
  const map = output.map();
  const asUrl = (source: string): string => relative(dirname(path), source).replace(/[%#?]/g, encodeURIComponent);
  const encoded = Buffer.from(JSON.stringify({ ...map, sources: map.sources.map(asUrl) })).toString('base64');
  // In two parts, so that tools do not take this line for this file's own map.
  return `${output.code}//# source${'MappingURL'}=data:application/json;base64,${encoded}\n`;
}
