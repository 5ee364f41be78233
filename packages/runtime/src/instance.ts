/** What the runtime keeps for each kernel object, and the work behind its public methods. */
import type { UnconvertedDescriptor } from '../../format/src/descriptor.js';
import { requestOf, type Request } from './call/call.js';
import { isColumn } from './call/capture.js';
import { type Compiled, definitionOf, type Definition } from './call/descriptors.js';
import { OptionReader, type Options } from './call/options.js';
import type { RangeLike } from './call/range.js';
import { shapeOf } from './call/shape.js';
import { Snapshot } from './call/snapshot.js';
import type { Verification } from './explain/verify.js';
import { releaseFromEngines } from './engines/index.js';
import { checkCanRunPlainly, plainAfter, PlainExecution } from './engines/js/uncompiled.js';
import { KernelError } from './errors.js';
import type { Kernel } from './kernel.js';
import { observer } from './profile/observers.js';
import type { PrepareOptions, ExecuteOptions, Explanation, ProfileInfo, Report } from './types.js';
import { Execution } from './plan/execution.js';
import { ExecutionOrPlain, mayGoDeeper } from './plan/or-plain.js';
import { pauseForEventLoop, submit } from './queue/queue.js';
import { residentSupport } from './residents/support.js';

/** Short calls on the CPU finish without a turn of the event loop, so it gets one after this much of them. */
const MS_BETWEEN_TURNS = 10;
let msSinceTurn = 0;

function shareThread({ backend, profile }: Report): void {
  if (backend === 'gpu') return;
  for (const { start, end } of profile) msSinceTurn += end - start;
  if (msSinceTurn < MS_BETWEEN_TURNS) return;
  msSinceTurn = 0;
  pauseForEventLoop();
}

class Instance {
  profile: readonly ProfileInfo[] = [];
  readonly #kernel: Kernel;
  readonly #options = new OptionReader();
  #definition: Definition | undefined;
  #last: Request | undefined;
  #isDisposed = false;

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
  }

  get name(): string {
    const definition = (this.#definition ??= definitionOf(this.#kernel));
    return 'descriptor' in definition ? definition.descriptor.name : definition.name;
  }

  #open(options: Options): Compiled | UnconvertedDescriptor {
    if (this.#isDisposed) throw new KernelError('disposed', `${this.name} was used after dispose().`);
    const own = (this.#definition ??= definitionOf(this.#kernel));
    const definition =
      'link' in own ? own.link(own, this.#kernel, options.backend !== 'gpu' && options.backend !== 'wasm') : own;
    if (!('descriptor' in definition)) checkCanRunPlainly(definition, this.#kernel, options);
    return definition;
  }

  /** A call's checked inputs, or why it is to run as plain JavaScript. */
  #request(range: RangeLike, options: Options, last?: Request): Request | UnconvertedDescriptor {
    const definition = this.#open(options);
    if (!('descriptor' in definition)) return definition;
    try {
      return requestOf(
        definition,
        this.#kernel,
        range,
        options,
        last?.descriptor === definition.descriptor ? last : undefined,
      );
    } catch (error) {
      return plainAfter(error, definition.descriptor, options);
    }
  }

  readonly #keep = (report: Report): Report => {
    this.profile = report.profile;
    shareThread(report);
    observer()?.onReport?.(this.name, report);
    return report;
  };

  execute(range: RangeLike, given: ExecuteOptions | undefined): Promise<Report> {
    return this.call(range, this.#options.read(given));
  }

  call(range: RangeLike, checked: Options): Promise<Report> {
    const options = observer()?.observe(this, range, shapeOf(range).size, checked) ?? checked;
    const request = this.#request(range, options, this.#last);
    if ('refusal' in request) return submit(new PlainExecution(request, this.#kernel, range, options, this.#keep));
    const report = this.#submit((this.#last = request), range);
    if (!request.descriptor.summary.throws) return report;
    return report.catch(async (error: KernelError) => {
      throw (await import('./call/thrown.js')).ownError(error, request.capture);
    });
  }

  #submit(request: Request, range: RangeLike): Promise<Report> {
    const { capture, descriptor } = request;
    if (capture.hasResidents || capture.nested.length > 0) residentSupport?.noteCall(request);
    if (
      mayGoDeeper(request) ||
      capture.nested.some(
        ({ input }) =>
          isColumn(descriptor.inputs[input]) || 'orList' in descriptor.inputs[input] || descriptor.summary.expects,
      )
    ) {
      return submit(new ExecutionOrPlain(request, range, this.#keep));
    }
    return submit(new Execution(request, this.#keep));
  }

  async compile(given: PrepareOptions | undefined): Promise<void> {
    const { range: givenRange, ...others } = given ?? {};
    const options = this.#options.read(typeof given === 'object' && given ? others : given);
    const definition = this.#open(options);
    if (!('descriptor' in definition)) return;
    const { compile } = await import('./plan/compile.js');
    await compile(definition, this.#kernel, givenRange, options, this.#last);
  }

  explain(range: RangeLike, given: ExecuteOptions | undefined): Promise<Explanation> {
    const options = this.#options.read(given);
    const subject = this.#request(range, options);
    const run = async (): Promise<Explanation> => {
      const { explain } = await import('./explain/index.js');
      if ('refusal' in subject) return explain(subject);
      return explain(subject).catch((error) => explain(plainAfter(error, subject.descriptor, options)));
    };
    return submit({ run });
  }

  /** For a call that is about to be queued. It reports before that call runs, since the program may exit straight after. */
  verify(range: RangeLike, options: Options, report: (verification: Verification) => void): void {
    const request = this.#request(range, options);
    if ('refusal' in request) return report({ skipped: 'it runs as plain JavaScript anyway' });
    const fields = new Snapshot(this.#kernel);
    const run = async () => report(await (await import('./explain/verify.js')).verify(request, fields));
    void submit({ run, close: () => fields.close() });
  }

  dispose(): void {
    if (this.#isDisposed) return;
    this.#isDisposed = true;
    this.#last = undefined;
    void submit({ run: () => releaseFromEngines(this.#kernel), writes: () => [] });
  }
}

const instances = new WeakMap<Kernel, Instance>();

export function instanceOf(kernel: Kernel): Instance {
  let instance = instances.get(kernel);
  if (!instance) instances.set(kernel, (instance = new Instance(kernel)));
  return instance;
}
