import type { Block } from '../../ir/nodes.js';
import { declaredBy, visitStmts } from '../../ir/walk.js';

const RESERVED = new Set(
  `arguments await break case catch class const continue debugger default delete do else enum eval export extends
  false finally for function if implements import in instanceof interface let new null package private protected
  public return static super switch this throw true try typeof var void while with yield`.split(/\s+/),
);

/** Past this many copies of a name, numbers are not used again, so that the search for a free one stays short. */
const REUSED_COPIES = 16;

/** `highest` has the greatest number that each name has been given. */
function firstFree(hint: string, highest: Map<string, number>, isTaken: (name: string) => boolean): string {
  const letters = hint.replace(/[^\p{ID_Continue}$]+/gu, '_');
  const base = /^[\p{ID_Start}$_]/u.test(letters) ? letters : `_${letters}`;
  let name = base;
  for (let copy = 2; RESERVED.has(name) || isTaken(name); copy++) {
    if (copy > REUSED_COPIES) highest.set(base, (copy = (highest.get(base) ?? REUSED_COPIES) + 1));
    name = `${base}_${copy}`;
  }
  return name;
}

/**
 * Names for one body. People read these in a debugger, so the source's variables come first: one keeps
 * its name unless that would hide another, and the emitter's own names give way.
 */
export class Names {
  readonly #names = new Map<object, string>();
  readonly #highest = new Map<string, number>();
  readonly #outer = new Set<string>();
  readonly #everLocal = new Set<string>();
  readonly #inScope = new Set<string>();
  /** The names that the innermost scope has declared. */
  #innermost: string[] = [];

  constructor(body: Block) {
    visitStmts(body, (stmt) => declaredBy(stmt).forEach(({ name }) => this.#everLocal.add(name)));
  }

  /** A name that no other hides, anywhere in the body. */
  outer(hint: string): string {
    const name = firstFree(hint, this.#highest, (each) => this.#outer.has(each) || this.#everLocal.has(each));
    this.#outer.add(name);
    return name;
  }

  /** Names a variable or a label until the current scope ends. */
  declare(thing: { readonly name: string }): string {
    const name = firstFree(
      thing.name || 't',
      this.#highest,
      (each) => this.#outer.has(each) || this.#inScope.has(each),
    );
    this.#names.set(thing, name);
    this.#everLocal.add(name);
    this.#inScope.add(name);
    this.#innermost.push(name);
    return name;
  }

  of(thing: { readonly name: string }): string {
    const name = this.#names.get(thing);
    if (name === undefined) throw new Error(`"${thing.name}" is used before its declaration`);
    return name;
  }

  scope<T>(print: () => T): T {
    const enclosing = this.#innermost;
    this.#innermost = [];
    const result = print();
    for (const name of this.#innermost) this.#inScope.delete(name);
    this.#innermost = enclosing;
    return result;
  }
}
