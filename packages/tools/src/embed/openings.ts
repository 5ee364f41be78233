/** The source of openings. The file that needs one and the file that has it agree on its name. */
import { relative } from 'pathe';
import { INSTANCE, type Opening } from '../../../compiler/src/front/compiled.js';
import { quote } from './literals.js';

/** A class's opening is an inherited static method, so its name holds the class. A module's is an export. */
export function openingName(root: string, opening: Opening): string {
  if (opening.in === 'class') return `runwide ${relative(root, opening.file)} ${opening.ordinal} ${opening.text}`;
  return `__runwide_${opening.text.replace(/[^a-z\d]/gi, (each) => `_${each.charCodeAt(0)}_`)}`;
}

/** Only a component's own kernels can need an opening in it, and its scripts may not all export. */
export function openingSource(root: string, opening: Opening, format: 'module' | 'commonjs' | 'component'): string {
  const name = openingName(root, opening);
  const body = `{ return ${opening.text}; }`;
  if (opening.in === 'class') return `${opening.member ?? ''} static ${quote(name)}(${INSTANCE}) ${body}`;
  const declaration = `function ${name}() ${body}`;
  if (format === 'commonjs') return `${declaration} module.exports.${name} = ${name};`;
  return format === 'module' ? `export ${declaration}` : declaration;
}
