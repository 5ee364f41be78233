/** CUDA as a contender, where Python has PyTorch and CuPy. */
import { execFileSync, spawnSync } from 'node:child_process';
import type { Outside } from '../harness/suite.js';
import source from './everyday.py';

const PROBE = 'from importlib.util import find_spec; exit(not (find_spec("torch") and find_spec("cupy")))';

export function hasCuda(): boolean {
  return spawnSync('python3', ['-c', PROBE]).status === 0;
}

let times: Readonly<Record<string, number>> | undefined;

/** Python starts slowly, so the first row times them all. */
export function onCuda(name: string): Outside {
  return {
    milliseconds() {
      times ??= JSON.parse(execFileSync('python3', ['-c', source], { encoding: 'utf8' })) as Record<string, number>;
      return times[name];
    },
  };
}
