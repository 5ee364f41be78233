/** The source of openings. The file that needs one and the file that has it agree on its name. */
import { relative } from 'pathe';
import { INSTANCE, type Opening } from '../../../compiler/src/front/compiled.js';
import { quote } from './literals.js';

/** A class's opening is an inherited static method, so its name holds the class. A module's is an export. */
export function openingName(root: string, opening: Opening): string {
  if (opening.in === 'class') return `runwide ${relative(root, opening.file)} ${opening.ordinal} ${opening.text}`;
  return `__runwide_${opening.text.replace(/[^a-z\d]/gi, (each) => `_${each.charCodeAt(0)}_`)}`;
}

export function openingSource(root: string, opening: Opening): string {
  const name = openingName(root, opening);
  return opening.in === 'class'
    ? `${opening.member ?? ''} static ${quote(name)}(${INSTANCE}) { return ${opening.text}; }`
    : `export function ${name}() { return ${opening.text}; }`;
}
