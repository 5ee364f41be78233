import { DESCRIPTOR_VERSION } from '../../../format/src/descriptor.js';
import type { Request } from '../call/call.js';
import type { RangeLike } from '../call/range.js';
import { plainAfter, PlainExecution } from '../engines/js/uncompiled.js';
import type { Kernel } from '../kernel.js';
import { isIdle } from '../queue/queue.js';
import { recorder } from '../queue/recorder.js';
import type { Report } from '../types.js';
import { Execution } from './execution.js';

export function mayGoDeeper({ descriptor, options: { backend } }: Request): boolean {
  return !!descriptor.summary.mayGoDeeper && (backend === 'auto' || backend === 'js');
}

/** A call on records, or a recursive one. Only its turn shows whether it needs plain JavaScript. */
export class ExecutionOrPlain extends Execution {
  /** It keeps the fields as they are at the call, so it is made then, unless the call ends at once. */
  #plain: PlainExecution | undefined;

  constructor(
    request: Request,
    private readonly range: RangeLike,
    onReport: (report: Report) => Report,
  ) {
    super(request, onReport);
    if (recorder || !isIdle()) this.#keepFields();
  }

  #keepFields(): void {
    const { descriptor, owner, options } = this.request;
    const unconverted = { version: DESCRIPTOR_VERSION, name: descriptor.name, refusal: '', needsGroups: false };
    this.#plain ??= new PlainExecution(unconverted, owner as Kernel, this.range, options, this.onReport);
  }

  override run(): Report | Promise<Report> {
    const { request } = this;
    const plainly = async (error: unknown): Promise<Report> => {
      this.#plain!.descriptor = plainAfter(error, request.descriptor, request.options);
      return this.#plain!.run(this.residents().map(([resident]) => resident));
    };
    const result = mayGoDeeper(request)
      ? import('./deep-recursion.js').then(({ runAtAnyDepth }) =>
          runAtAnyDepth(request, this.residents(), () => super.run(), plainly),
        )
      : super.run();
    if (!(result instanceof Promise)) return result;
    this.#keepFields();
    return mayGoDeeper(request) ? result : result.catch(plainly);
  }

  close(): void {
    this.#plain?.close();
  }
}
