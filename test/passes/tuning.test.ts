import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as tick } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import type { Schedule } from '../../packages/format/src/contracts/schedule.js';
import { Tuner } from '../../packages/runtime/src/engines/gpu/programs/tuning.js';
import { passSettings } from '../../packages/runtime/src/engines/pass-settings.js';

let folder: string;
beforeEach(() => vi.stubEnv('RUNWIDE_CACHE', (folder = mkdtempSync(join(tmpdir(), 'tuning-')))));
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

/** A stand-in program, whose schedule's `groups` is how long it takes. The compiler's guess takes 10. */
function subject(...times: number[]) {
  const alternatives = times.map((groups) => ({ groups }) as Schedule);
  const compile = vi.fn(async (variant?: Schedule, onBusy?: (ms: number) => void) => {
    onBusy?.(400);
    if (variant?.groups === -1) throw new Error('refused');
    return { alternatives, ms: variant?.groups ?? 10 };
  });
  async function tune(key = 'kernel', calls = 20) {
    const tuner = await Tuner.open(key, compile);
    for (let call = 0; call < calls; call++) {
      tuner.ran(1e5);
      await tick();
      await tuner.measure(async ({ ms }) => (ms === -2 ? Promise.reject(new Error('out of memory')) : ms));
    }
    return tuner;
  }
  return { compile, tune };
}

describe('the tuner', () => {
  it('compiles nothing more until the kernel has run for long enough', async () => {
    const { compile, tune } = subject(5);
    const tuner = await tune('kernel', 0);
    for (let call = 0; call < 10; call++) tuner.ran(100);
    expect(compile).toHaveBeenCalledTimes(1);
    tuner.ran(1000);
    expect(compile).toHaveBeenCalledTimes(2);
  });

  it('holds calls up for a twentieth of the time that they run', async () => {
    const { compile, tune } = subject(...Array.from({ length: 50 }, () => 12));
    const tuner = await tune('kernel', 0);
    for (let second = 0; second < 80; second++) {
      tuner.ran(1000);
      await tick();
      await tuner.measure(async ({ ms }) => ms);
    }
    // After the first, each compilation takes 400 ms of the 4,000 that were earned.
    expect(compile).toHaveBeenCalledTimes(1 + 10);
  });

  it('keeps the fastest, and takes a near tie for noise', async () => {
    expect((await subject(12, 6, 5.95, 8).tune()).best.ms).toBe(6);
  });

  it('passes over variants that fail to compile or to run', async () => {
    const tuner = await subject(-1, -2, 7).tune();
    expect([tuner.best.ms, tuner.finished]).toEqual([7, true]);
  });

  it('starts from the winner next time, for the same key only', async () => {
    await subject(12, 6).tune();
    const { compile, tune } = subject(12, 6);
    expect((await tune()).best.ms).toBe(6);
    expect(compile).toHaveBeenCalledTimes(1);
    expect((await tune('another size', 0)).best.ms).toBe(10);
  });

  it('goes on where an earlier run stopped', async () => {
    await subject(12, 6).tune('kernel', 1);
    expect((await subject(12, 6).tune('kernel', 1)).best.ms).toBe(6);
  });

  it('starts again when the compiler has other variants', async () => {
    await subject(12, 6).tune();
    expect((await subject(7, 3).tune('kernel', 0)).best.ms).toBe(10);
    expect((await subject(7, 3).tune()).best.ms).toBe(3);
  });

  it('ignores a broken cache', async () => {
    await subject(6).tune();
    for (const name of readdirSync(folder)) writeFileSync(join(folder, name), '{"key":');
    expect((await subject(6).tune('kernel', 0)).best.ms).toBe(10);
  });
});

describe('RUNWIDE_PASSES', () => {
  it('switches off one pass, or all', () => {
    vi.stubEnv('RUNWIDE_PASSES', '-tile, -tune');
    expect(passSettings()).toMatchObject({ optimise: true, specialise: true, tune: false, disabled: ['tile'] });
    vi.stubEnv('RUNWIDE_PASSES', 'off');
    expect(passSettings()).toMatchObject({ optimise: false, specialise: false, tune: false });
  });

  it('names a word that it does not know', () => {
    vi.stubEnv('RUNWIDE_PASSES', '-tiles');
    expect(passSettings).toThrow(/holds "-tiles".*-tile,/);
  });
});
