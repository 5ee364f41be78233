/** The constants that a body declares ahead of its loops, each on its first use. */
import type { Block, ElementType, IrArray } from '../../ir/nodes.js';
import type { Code, Line } from './code.js';
import { floatSumsIn } from './float-totals.js';
import { Names } from './names.js';

const CONSTRUCTORS: Record<ElementType, string> = {
  i8: 'Int8Array',
  u8: 'Uint8Array',
  u8c: 'Uint8ClampedArray',
  i16: 'Int16Array',
  u16: 'Uint16Array',
  i32: 'Int32Array',
  u32: 'Uint32Array',
  f32: 'Float32Array',
  f64: 'Float64Array',
};

/**
 * When a constant is made: once (`load`), for each set of arrays (`bind`), or for each part of the range (`part`).
 * An optimising engine folds `load` constants, and `bind` ones until a second set of arrays comes.
 */
type Lifetime = 'load' | 'bind' | 'part';

export class Bindings {
  readonly names: Names;
  /** The parameters of the loader, the binder and the body. */
  readonly globals: string;
  readonly fault: string;
  readonly arrays: string;
  readonly part: string;
  readonly lines: Record<Lifetime, Line[]> = { load: [], bind: [], part: [] };
  /** The arrays whose additions carry their rounding errors. */
  readonly floatSums: ReadonlySet<IrArray>;
  readonly #known = new Map<unknown, string>();

  constructor(body: Block) {
    this.floatSums = floatSumsIn(body);
    this.names = new Names(body);
    this.globals = this.names.outer('globals');
    this.fault = this.names.outer('fault');
    this.arrays = this.names.outer('arrays');
    this.part = this.names.outer('part');
  }

  /** The name of the constant for `key`. `declare` runs only the first time, and may ask for others. */
  declared(lifetime: Lifetime, key: unknown, hint: string, declare: (name: string) => Line[]): string {
    let name = this.#known.get(key);
    if (name === undefined) {
      this.#known.set(key, (name = this.names.outer(hint)));
      const lines = declare(name);
      this.lines[lifetime].push(...lines);
    }
    return name;
  }

  /** A constant that is shared by all who give the same text. */
  constant(lifetime: Lifetime, hint: string, text: string): Code {
    return { text: this.declared(lifetime, text, hint, (name) => [{ text: `const ${name} = ${text};` }]) };
  }

  /** A name for the loops to declare. */
  counter(hint: string): Code {
    return { text: this.declared('part', hint, hint, () => []) };
  }

  /** A standard function, such as `Math.imul`. */
  standard(owner: 'Math' | 'Number', name: string): string {
    return this.constant('load', name, `${this.globals}.${owner}.${name}`).text;
  }

  newArray(element: ElementType, from: string): string {
    return `new ${this.globals}.${CONSTRUCTORS[element]}(${from})`;
  }

  /** A property of the `JsPart`, or of something in it. */
  fromPart(hint: string, path: string): Code {
    return this.constant('part', hint, `${this.part}.${path}`);
  }
}
