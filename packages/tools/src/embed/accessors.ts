/** The source of generated accessors. The file that uses one and the file that has it derive the same name. */
import { relative } from 'pathe';
import { INSTANCE, type Accessor } from '../../../compiler/src/front/compiled.js';
import { quote } from './literals.js';

/** A class's accessor is an inherited static method, so its name holds the class. A module's is an export. */
export function accessorName(root: string, accessor: Accessor): string {
  if (accessor.in === 'class') return `runwide ${relative(root, accessor.file)} ${accessor.ordinal} ${accessor.text}`;
  return `__runwide_${accessor.text.replace(/[^a-z\d]/gi, (each) => `_${each.charCodeAt(0)}_`)}`;
}

/** Only a component's own kernels can need an accessor in it, and its scripts may not all export. */
export function accessorSource(root: string, accessor: Accessor, format: 'module' | 'commonjs' | 'component'): string {
  const name = accessorName(root, accessor);
  const body = `{ return ${accessor.text}; }`;
  if (accessor.in === 'class') return `${accessor.member ?? ''} static ${quote(name)}(${INSTANCE}) ${body}`;
  const declaration = `function ${name}() ${body}`;
  if (format === 'commonjs') return `${declaration} module.exports.${name} = ${name};`;
  return format === 'module' ? `export ${declaration}` : declaration;
}
