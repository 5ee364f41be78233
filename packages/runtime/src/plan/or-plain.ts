import { DESCRIPTOR_VERSION } from '../../../format/src/descriptor.js';
import type { Request } from '../call/call.js';
import type { RangeLike } from '../call/range.js';
import { plainAfter, PlainExecution } from '../engines/js/uncompiled.js';
import type { Kernel } from '../kernel.js';
import type { Report } from '../types.js';
import { Execution } from './execution.js';

export function mayGoDeeper({ descriptor, options: { backend } }: Request): boolean {
  return !!descriptor.summary.mayGoDeeper && (backend === 'auto' || backend === 'js');
}

/** A call on records, or a recursive one. Only its turn shows whether it needs plain JavaScript. */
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
    const { request } = this;
    const compiled = async (): Promise<Report> => super.run();
    const plainly = async (error: unknown): Promise<Report> => {
      this.#plain.descriptor = plainAfter(error, request.descriptor, request.options);
      return this.#plain.run(this.residents().map(([resident]) => resident));
    };
    if (!mayGoDeeper(request)) return compiled().catch(plainly);
    return (await import('./deep-recursion.js')).runAtAnyDepth(request, this.residents(), compiled, plainly);
  }

  close(): void {
    this.#plain.close();
  }
}
