import type { ProfileInfo } from '../types.js';

/** One step of a profile, whose work comes in pieces: it starts with the first, and lasts as long as they do in all. */
export class StepTimer {
  #step: ProfileInfo | undefined;

  constructor(
    private profile: ProfileInfo[],
    readonly type: ProfileInfo['type'],
    readonly label: string,
  ) {}

  /** The first piece for another profile starts a step there. */
  add(start: number, end: number, bytes?: number, profile = this.profile): void {
    if (profile !== this.profile) this.#step = undefined;
    this.profile = profile;
    if (!this.#step) this.profile.push((this.#step = { type: this.type, label: this.label, start, end: start }));
    this.#step.end += end - start;
    if (bytes !== undefined) this.#step.bytes = (this.#step.bytes ?? 0) + bytes;
  }
}
