/** The source of stamps, and where it goes. */
import type { Stamp } from '../../../compiler/src/front/compiled.js';
import { classesIn, variablesIn } from '../../../compiler/src/front/source/ordinals.js';
import { ts } from '../../../compiler/src/front/source/typescript.js';
import { quote } from './literals.js';
import type { Insertion } from './source-map.js';

function marking(text: string, mark: string): string {
  return `globalThis.Reflect.defineProperty(${text}, ${quote(mark)}, { value: true })`;
}

export function stampInsertion(file: ts.SourceFile, stamp: Stamp): Insertion {
  const { text, mark } = stamp;
  if (stamp.in === 'entry') {
    const statement = variablesIn(file, stamp.variable)[stamp.ordinal].parent.parent;
    return { offset: statement.end, text: `;${marking(text, mark)}; ${marking(stamp.holder, mark)};` };
  }
  const { members, end } = classesIn(file)[stamp.ordinal];
  const name = quote(mark);
  if (stamp.in === 'static') return { offset: end - 1, text: `;static get ${name}() { return true; } ` };
  if (stamp.in === 'private')
    return {
      offset: end - 1,
      text: `;get ${name}() { return this.${text}; } set ${name}(value) { this.${text} = value; } `,
    };
  // A static block may replace a method, so that is stamped first. A bundler drops a pure field with an unused class.
  const isEarly = text.startsWith('this.prototype') && members.some(ts.isClassStaticBlockDeclaration);
  const field = `static ${name} = /* @__PURE__ */ (() => ${marking(text, mark)})();`;
  return { offset: isEarly ? members.pos : end - 1, text: `;${field} ` };
}
