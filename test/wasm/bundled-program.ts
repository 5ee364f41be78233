/** What the tests of bundles build: long work, a fault and an abort, with their outcomes as plain data. */
import { alloc, get, put } from 'runwide';
import { Chase, isStirred, Stir } from './kernels.js';

const wasm = { backend: 'wasm' } as const;
const [LENGTH, ROUNDS] = [2 ** 19, 600];

export async function exercise() {
  let turns = 0;
  const timer = setInterval(() => turns++, 1);
  const plain = new Stir(new Int32Array(LENGTH), ROUNDS);
  await plain.compile(wasm);
  turns = 0;
  const { reason } = await plain.execute(LENGTH, wasm);
  clearInterval(timer);

  // These make the heap grow under the workers.
  const [shared, resident] = [new Stir(alloc(Int32Array, 2 ** 23), 2), new Stir(put(new Int32Array(2 ** 23)), 2)];
  await Promise.all([shared, resident].map((kernel) => kernel.execute(2 ** 23, { ...wasm, passes: 2 })));
  const isRight =
    isStirred(plain.data, ROUNDS) && isStirred(shared.data, 2, 2) && isStirred(await get(resident.data), 2, 2);

  const fault = await new Chase(new Int32Array(5000)).execute(5001, wasm).catch((error) => error);
  const signal = AbortSignal.timeout(30);
  const abort = await new Stir(plain.data, 1e6).execute(LENGTH, { ...wasm, signal }).catch((error) => error);
  return { reason, isRight, gaveTurns: turns > 0, fault: [fault.code, fault.index], abort: abort.name };
}

/** Starts work that never ends. */
export function hang(): void {
  void new Chase(new Int32Array(64).fill(1)).execute(64, wasm);
}
