import type { Call } from '../engines/engine.js';
import type { Backend, Report } from '../types.js';
import type { Options } from './options.js';

export function reasonForNamed({ fromEnvironment }: Options): string {
  return fromEnvironment ? 'RUNWIDE_BACKEND names this back end.' : 'The call names this back end.';
}

/** A sentence as a part of another. Names and initialisms keep their capitals. */
export function asClause(sentence: string): string {
  return sentence.replace(/\.$/, '').replace(/^(The|This|There|An?|No|It|Its)\b/, (word) => word.toLowerCase());
}

/** The call's notes join the reason, which stays one sentence. */
export function reportOf(backend: Backend, reason: string, { notes, profile }: Call): Report {
  if (notes.length === 0) return { backend, reason, profile };
  return { backend, reason: `${[reason.slice(0, -1), ...new Set(notes.map(asClause))].join('; ')}.`, profile };
}
