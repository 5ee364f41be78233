/** Runs passes if their switches allow, and keeps the notes that say what each did. */
import { PASS_NAMES, type PassName, type PassNote } from '../../../format/src/contracts/schedule.js';
import { checkpoint } from '../ir/checkpoint.js';
import type { Block } from '../ir/nodes.js';
import type { Outcome } from '../loops/context.js';

export class PassLog {
  readonly #notes = new Map<PassName, PassNote>();

  constructor(private readonly disabled: readonly PassName[]) {}

  readonly enabled = (pass: PassName): boolean => !this.disabled.includes(pass);

  /** A pass may run on several pieces of code. The first note that says it fired stays. */
  note(pass: PassName, fired: boolean, text: string): void {
    if (!this.#notes.get(pass)?.fired) this.#notes.set(pass, { pass, fired, text });
  }

  run(pass: PassName, body: Block, rewrite: (body: Block) => Outcome): Block {
    if (!this.enabled(pass)) return body;
    const outcome = rewrite(body);
    const fired = typeof outcome !== 'string';
    this.note(pass, fired, fired ? outcome.text : outcome);
    return fired ? checkpoint(outcome.body) : body;
  }

  /** A log that starts again from what these passes did. */
  only(...passes: PassName[]): PassLog {
    const log = new PassLog(this.disabled);
    for (const [pass, note] of this.#notes) if (passes.includes(pass)) log.#notes.set(pass, note);
    return log;
  }

  /** `otherwise` is the reason for passes that never ran. */
  notes(otherwise: string): PassNote[] {
    return PASS_NAMES.map((pass) => {
      const note = this.enabled(pass) ? this.#notes.get(pass) : { pass, fired: false, text: 'switched off' };
      return note ?? { pass, fired: false, text: otherwise };
    });
  }
}
