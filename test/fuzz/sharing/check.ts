/** Compares a program with its items in order. `race` is right only where two items do meet in an element. */
import type { Backend, Kernel } from 'runwide';
import { firstDifference, runInOrder, sizeOf } from '../../sharing/support.js';
import type { Loaded } from '../load.js';
import type { SharingProgram } from './programs.js';

type Arrays = Record<'a' | 'b', Int32Array>;

/** A plain program's `run` is a generator, for the sake of barriers. */
function plainOf({ plain }: Loaded): Kernel & Arrays {
  const kernel = plain();
  const run = kernel.run.bind(kernel);
  return Object.assign(kernel, { run: () => void [...(run() as Iterable<unknown>)] }) as unknown as Kernel & Arrays;
}

/** Whether an element that one item writes is touched by another in the same pass. */
function itemsMeet(loaded: Loaded): boolean {
  const { program } = loaded;
  const kernel = plainOf(loaded);
  const touches = new Map<string, { items: Set<string>; isWritten: boolean }>();
  const watched = (array: Int32Array, memory: string): Int32Array => {
    const touch = (key: string | symbol, writes: boolean): void => {
      const cell = `${kernel.getPassId()} ${memory} ${Number(key) + (array.byteOffset / array.BYTES_PER_ELEMENT || 0)}`;
      const { items = new Set<string>(), isWritten } = touches.get(cell) ?? {};
      touches.set(cell, {
        items: items.add(`${kernel.getGlobalId(0)} ${kernel.getGlobalId(1)}`),
        isWritten: isWritten || writes,
      });
    };
    return new Proxy(array, {
      get: (target, key) => (touch(key, false), Reflect.get(target, key)),
      set: (target, key, value) => (touch(key, true), Reflect.set(target, key, value)),
    });
  };
  const { a, b } = kernel;
  Object.assign(kernel, { a: watched(a, 'a'), b: watched(b, (a.buffer ?? a) === (b.buffer ?? b) ? 'a' : 'b') });
  runInOrder(kernel, sizeOf({ range: program.size as readonly number[] }), program.passes);
  return [...touches.values()].some(({ items, isWritten }) => isWritten && items.size > 1);
}

/** What is wrong, if anything. */
export async function checkSharing(
  loaded: Loaded,
  backends: readonly (Backend | 'auto')[],
): Promise<string | undefined> {
  const { passes, onlyTotals, size: range } = loaded.program as SharingProgram;
  const size = sizeOf({ range: range as readonly number[] });
  const mayRace = !onlyTotals && itemsMeet(loaded);
  const complaint = loaded.complaints.find((each) => !each.startsWith('RW401') || onlyTotals);
  if (complaint) return complaint;
  const wanted = runInOrder(plainOf(loaded), size, passes);
  for (const backend of backends) {
    const kernel = loaded.compiled();
    const error = await kernel.execute(size, { backend, passes }).then(
      () => undefined,
      (thrown: Error & { code?: string; line?: number }) => thrown,
    );
    const isExcused = mayRace && backend !== 'js' && backend !== 'auto' && error?.code === 'race' && error.line;
    const failure = error ? !isExcused && error.message : firstDifference(kernel, wanted);
    if (failure) return `On ${backend}: ${failure}`;
  }
  return undefined;
}
