import { DESCRIPTOR_VERSION } from '../../../format/src/descriptor.js';
import type { Request } from '../call/call.js';
import type { RangeLike } from '../call/range.js';
import { plainAfter, PlainExecution } from '../engines/js/uncompiled.js';
import type { Kernel } from '../kernel.js';
import type { Report } from '../types.js';
import { Execution } from './execution.js';

/** A call on records. They are only looked at in its turn, and may then prove to need plain JavaScript. */
export class ExecutionOrPlain extends Execution {
  /** Made now, since it keeps the fields as they are at the call. */
  readonly #plain: PlainExecution;

  constructor(request: Request, range: RangeLike, onReport: (report: Report) => Report) {
    super(request, onReport);
    const { descriptor, owner, options } = request;
    const unconverted = { version: DESCRIPTOR_VERSION, name: descriptor.name, refusal: '', needsGroups: false };
    this.#plain = new PlainExecution(unconverted, owner as Kernel, range, options, onReport);
  }

  override async run(): Promise<Report> {
    try {
      return await super.run();
    } catch (error) {
      this.#plain.descriptor = plainAfter(error, this.request.descriptor, this.request.options);
      return this.#plain.run(this.residents().map(([resident]) => resident));
    }
  }

  close(): void {
    this.#plain.close();
  }
}
