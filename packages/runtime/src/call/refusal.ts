import { KernelError } from '../errors.js';

/** The compiled code would not give JavaScript's answer for this call's values. `auto` and `js` run `run()` itself. */
export class Refusal extends KernelError {
  constructor(
    kernel: string,
    readonly sentence: string,
    array?: string,
  ) {
    super('unsupported', `${kernel} can only run as plain JavaScript: ${sentence}`, { array });
  }
}
