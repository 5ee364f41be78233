/** What the runtime keeps for each kernel object, and the work behind its public methods. */
import { requestOf, type Request } from './call/call.js';
import { definitionOf, type Definition } from './call/descriptors.js';
import { OptionReader, type Options } from './call/options.js';
import { Range, type RangeLike } from './call/range.js';
import { noteResidentUse } from './call/resident-use.js';
import { releaseFromEngines } from './engines/index.js';
import { checkCanRunPlainly, PlainExecution } from './engines/js/uncompiled.js';
import { KernelError } from './errors.js';
import type { Kernel } from './kernel.js';
import { observe, observer } from './profile/observers.js';
import type { ExecuteOptions, Explanation, ProfileInfo, Report } from './types.js';
import { Execution } from './plan/execution.js';
import { pauseForEventLoop, submit } from './queue/queue.js';

/** Short calls on the CPU finish without a turn of the event loop, so it gets one after this much of them. */
const MS_BETWEEN_TURNS = 20;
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

  #open(options: Options): Definition {
    if (this.#isDisposed) throw new KernelError('disposed', `${this.name} was used after dispose().`);
    const definition = (this.#definition ??= definitionOf(this.#kernel));
    if (!('descriptor' in definition)) checkCanRunPlainly(definition, this.#kernel, options);
    return definition;
  }

  readonly #keep = (report: Report): Report => {
    this.profile = report.profile;
    shareThread(report);
    observer()?.onReport?.(this.name, report);
    return report;
  };

  execute(range: RangeLike, given: ExecuteOptions | undefined): Promise<Report> {
    const checked = this.#options.read(given);
    const options = observer() ? observe(this, range, checked) : checked;
    const definition = this.#open(options);
    if (!('descriptor' in definition)) {
      return submit(new PlainExecution(definition, this.#kernel, range, options, this.#keep));
    }
    const request = (this.#last = requestOf(definition, this.#kernel, range, options, this.#last));
    if (request.capture.hasResidents || request.capture.nested.length > 0) noteResidentUse(request);
    return submit(new Execution(request, this.#keep));
  }

  async compile(given: ExecuteOptions | undefined): Promise<void> {
    const options = this.#options.read(given);
    const definition = this.#open(options);
    if (!('descriptor' in definition)) return;
    const { guessRange, prepare } = await import('./plan/compile.js');
    const range = this.#last ? rangeOf(this.#last) : guessRange(definition, this.#kernel);
    return prepare(requestOf(definition, this.#kernel, range, options));
  }

  explain(range: RangeLike, given: ExecuteOptions | undefined): Promise<Explanation> {
    const options = this.#options.read(given);
    const definition = this.#open(options);
    const subject = 'descriptor' in definition ? requestOf(definition, this.#kernel, range, options) : definition;
    return submit({ run: async () => (await import('./choice/explain/index.js')).explain(subject) });
  }

  dispose(): void {
    if (this.#isDisposed) return;
    this.#isDisposed = true;
    this.#last = undefined;
    void submit({ run: () => releaseFromEngines(this.#kernel) });
  }
}

function rangeOf({ launch, localSizeGiven }: Request): RangeLike {
  return localSizeGiven ? Range.create3D(...launch.size, ...launch.localSize) : launch.size;
}

const instances = new WeakMap<Kernel, Instance>();

export function instanceOf(kernel: Kernel): Instance {
  let instance = instances.get(kernel);
  if (!instance) instances.set(kernel, (instance = new Instance(kernel)));
  return instance;
}
