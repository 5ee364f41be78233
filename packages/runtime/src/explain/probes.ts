/** Two small kernels that measure a processor's rates. */
import { callOf, requestOf, type RuntimeCall } from '../call/call.js';
import { definitionOf, type Compiled } from '../call/descriptors.js';
import { checkOptions } from '../call/options.js';
import { loadEngine, releaseFromEngines } from '../engines/index.js';
import { prepareOn } from '../engines/prepare.js';
import { Kernel } from '../kernel.js';
import { createResident, freeResident } from '../memory/storage.js';
import { operationsOn } from '../call/counts.js';
import { predict, totalOf } from '../choice/model.js';
import { setCalibrated, type Processor } from '../choice/rates.js';
import { sampleOverhead, sampleTime } from './sampling.js';
import { workOf, type Work } from '../choice/work.js';

/** Past the caches of a CPU, and enough items to fill a GPU. */
const LARGE = 2 ** 23;
const MEDIUM = 2 ** 20;

abstract class Probe extends Kernel {
  constructor(
    readonly input: Float32Array,
    readonly output: Float32Array,
  ) {
    super();
  }
}

class Stream extends Probe {
  run(): void {
    const i = this.getGlobalId();
    this.output[i] = this.input[i] + 1;
  }
}

class Arithmetic extends Probe {
  run(): void {
    const i = this.getGlobalId();
    const x = this.input[i];
    let sum = 0;
    for (let k = 0; k < 100; k++) sum += (x - k) * (x + 0.5) * (x + k);
    this.output[i] = sum;
  }
}

interface Timed {
  readonly work: Work;
  readonly time: number;
}

type ProbeClass = new (input: Float32Array, output: Float32Array) => Probe;

function callFor(Class: ProbeClass, size: number, passes: number, isResident: boolean): RuntimeCall {
  const probe = new Class(new Float32Array(size), new Float32Array(size));
  const request = requestOf(definitionOf(probe) as Compiled, probe, size, checkOptions({ backend: 'js', passes }));
  const { values, kinds } = request.capture;
  const residents = values.map((value, input) => {
    const array = value as Float32Array;
    if (!isResident) return void array.fill(0.75);
    const resident = createResident(array.buffer, 0, array.byteLength);
    resident.name = request.descriptor.inputs[input].name;
    new Float32Array(resident.host.buffer, resident.host.byteOffset, size).fill(0.75);
    return resident;
  });
  return callOf(request, { values, kinds, residents, hasResidents: isResident });
}

async function time(processor: Processor, call: RuntimeCall): Promise<Timed> {
  const work = workOf(call);
  try {
    await prepareOn(processor, call);
    return { work, time: await sampleTime(processor, { call }, totalOf(predict(processor, work))) };
  } finally {
    releaseFromEngines(call.owner);
    for (const resident of call.residents) if (resident) freeResident(resident);
  }
}

export async function runProbes(processor: Processor): Promise<void> {
  await loadEngine(processor);
  // A GPU finishes one pass sooner than its round trip, so it runs many.
  const passes = processor === 'gpu' ? 32 : 1;
  const call = await sampleOverhead(processor, callFor(Stream, 4, 1, false));
  const rate = async (probe: RuntimeCall, amount: (work: Work) => number, known = (_: Work) => 0): Promise<number> => {
    const timed = await time(processor, probe);
    return Math.max(timed.time - call - known(timed.work), timed.time / 4) / amount(timed.work);
  };
  const memory = await rate(callFor(Stream, LARGE, passes, true), (work) => work.memoryBytes * work.passes);
  const operations = ({ items, passes, counts }: Work): number => items * passes * operationsOn(processor, counts);
  const operation = await rate(callFor(Arithmetic, MEDIUM, passes, true), operations);
  const copied = (work: Work): number => work.gpuBytes;
  const copy =
    processor === 'js'
      ? 0
      : await rate(callFor(Stream, 2 * MEDIUM, 1, false), copied, (work) => work.memoryBytes * memory);
  setCalibrated(processor, { call: Math.max(call, 1e-4), memory, operation, copy });
}
