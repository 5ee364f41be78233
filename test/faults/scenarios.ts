/** Programs that need a process of their own. The first argument names one, and it prints what it saw as JSON. */
import { once } from 'node:events';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { get, put } from 'runwide';
import { Churn, churned, ramp, Step, step } from '../queue/kernels.js';

const isRight = (kernel, rounds) => kernel.data[77] === churned(77, rounds);

async function stepOn(backend) {
  const kernel = new Churn(put(ramp(2 ** 16)), 200);
  await kernel.execute(2 ** 16, { backend });
  await get(kernel.data);
  return isRight(kernel, 200);
}

async function workForever() {
  const kernel = new Churn(put(ramp(2 ** 16)), 200);
  await kernel.compile({ range: 2 ** 16 });
  const { reason } = await kernel.execute(2 ** 16, { passes: 8 });
  await kernel.execute(2 ** 16, { passes: 1e7, onProgress: () => parentPort.postMessage(reason) });
}

const scenarios = {
  async withoutGpu() {
    const kernel = new Churn(ramp(2 ** 14), 2000);
    const refusal = await kernel.execute(2 ** 14, { backend: 'gpu' }).catch((error) => error);
    await kernel.compile();
    const { backend, reason } = await kernel.execute(2 ** 14);
    const explanation = String(await new Step(ramp(4)).explain(4));
    return {
      code: refusal.code,
      message: refusal.message,
      backend,
      reason,
      explanation,
      isRight: isRight(kernel, 2000),
    };
  },

  async heavyCall() {
    const { reason, profile } = await new Churn(ramp(2 ** 16), 4000).execute(2 ** 16);
    return { reason, labels: profile.map(({ label }) => label) };
  },

  /** `explain` measures rates, and so reads and writes the cache. */
  async useCache() {
    const kernel = new Step(ramp(4));
    const { estimates } = await kernel.explain(4);
    await kernel.execute(4);
    return Object.values(estimates).every(({ steady }) => steady > 0) && kernel.data[3] === step(ramp(4))[3];
  },

  async inWorkers(backend) {
    const workers = [0, 1].map(() => new Worker(process.argv[1], { workerData: backend }));
    const results = workers.map(async (worker) => (await once(worker, 'message'))[0]);
    return Promise.all([...results, stepOn(backend)]);
  },

  async endWorker() {
    const worker = new Worker(process.argv[1], { workerData: 'auto' });
    const [reason] = await once(worker, 'message');
    await worker.terminate();
    return reason;
  },

  async exitDuringWork(backend) {
    const onProgress = () => {
      console.log('"exiting"');
      process.exit(0);
    };
    await new Churn(ramp(2 ** 14), 1000).execute(2 ** 14, { backend, passes: 1e7, onProgress });
  },

  endWithoutDispose: stepOn,
};

if (isMainThread) console.log(JSON.stringify(await scenarios[process.argv[2]](process.argv[3])));
else if (workerData === 'auto') await workForever();
else parentPort.postMessage(await stepOn(workerData));
