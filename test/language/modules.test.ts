import { describe, expect, test } from 'vitest';
// Imported first, so that the bundler meets it before any kernel that needs its private variables.
import negate, { SCALE as FACTOR, setExposure, setOffset, shifted, tone } from './modules/tone.js';
import * as runwide from 'runwide';
import { Kernel as Renamed } from 'runwide';
import { backends } from '../support/index.js';
import { Counting, doubled, Framed, Task, toning } from './modules/bases.js';

async function resultOf(kernel: runwide.Kernel & { out: Float32Array }, backend: runwide.Backend = 'debug') {
  await kernel.execute(4, { backend });
  return [...kernel.out];
}

// `debug` rejects a kernel that was not compiled.
describe('a Kernel subclass is found', () => {
  const Held = Renamed;
  const kernels = {
    'under another name': class extends Renamed {
      out = new Float32Array(4);
      run() {
        this.out[this.getGlobalId()] = 7;
      }
    },
    'through a namespace': class extends runwide.Kernel {
      out = new Float32Array(4);
      run() {
        this.out[this.getGlobalId()] = 7;
      }
    },
    'through a re-export': class extends Task {
      out = new Float32Array(4);
      run() {
        this.out[this.getGlobalId()] = 7;
      }
    },
    'through a variable': class extends Held {
      out = new Float32Array(4);
      run() {
        this.out[this.getGlobalId()] = 7;
      }
    },
    'with run as an arrow function': class extends Renamed {
      out = new Float32Array(4);
      run = () => {
        this.out[this.getGlobalId()] = 7;
      };
    },
  };
  test.each(Object.entries(kernels))('%s', async (_, Class) => {
    expect(await resultOf(new Class())).toEqual([7, 7, 7, 7]);
  });

  test('with an empty body', async () => {
    expect(await resultOf(new (class extends Counting {})())).toEqual([0, 1, 2, 3]);
  });

  test('through a mixin', async () => {
    class Tripled extends Counting {
      override step() {
        return 3;
      }
    }
    class Mixed extends doubled(Tripled) {}
    expect(await resultOf(new Mixed())).toEqual([0, 6, 12, 18]);
    expect(await resultOf(new (doubled(Counting))())).toEqual([0, 2, 4, 6]);
  });

  test('and runs as plain JavaScript where its real base is not the one that it was compiled for', async () => {
    class Tripled extends Counting {
      override step() {
        return 3;
      }
    }
    const kernel = new (doubled(Tripled))();
    expect((await kernel.execute(4)).reason).toMatch(/base classes/);
    expect([...kernel.out]).toEqual([0, 6, 12, 18]);
  });
});

describe.each(backends)('across modules on %s', (backend) => {
  test("functions read their own module's variables at each call", async () => {
    class Toned extends Task {
      out = new Float32Array(4);
      run() {
        const i = this.getGlobalId();
        this.out[i] = shifted(tone(i)) + negate(FACTOR) + toning.SCALE + toning.offset;
      }
    }
    setExposure(1);
    setOffset(0);
    expect(await resultOf(new Toned(), backend)).toEqual([0, 1, 4, 9]);
    setExposure(0.5);
    setOffset(5);
    expect(await resultOf(new Toned(), backend)).toEqual([10, 10.5, 12, 14.5]);
  });

  test("an inherited run() reads its class's private fields and its module's variables", async () => {
    const margin = { size: 100 };
    class Inner extends Framed {
      #inset = 1000;
      inside(i: number) {
        return i + margin.size + this.#inset;
      }
    }
    expect(await resultOf(new Inner(20), backend)).toEqual([2223, 2225, 2227, 2229]);
  });
});

test('a function field that is replaced behind the build is refused, not a stale answer', async () => {
  const kernel = new (class extends Framed {
    inside(i: number) {
      return i;
    }
  })(0);
  Object.assign(kernel, { activation: Math.tanh });
  await expect(kernel.execute(4, { backend: 'debug' })).rejects.toMatchObject({
    code: 'unsupported',
    message: expect.stringContaining('`activation`'),
  });
});
