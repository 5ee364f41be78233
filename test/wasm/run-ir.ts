/** Runs IR on one thread in a chosen gangShape, where the engine would pick its own. */
import { builtin } from '../../packages/compiler/src/ir/build.js';
import type { Block } from '../../packages/compiler/src/ir/nodes.js';
import { rewriteStmts } from '../../packages/compiler/src/ir/walk.js';
import { emitWasm } from '../../packages/compiler/src/targets/wasm/emit.js';
import { ALONE, lanesOf, type GangShape } from '../../packages/compiler/src/targets/wasm/layout/gang-shape.js';
import type { Layout } from '../../packages/compiler/src/targets/wasm/layout/layout.js';
import { fixedLength } from '../../packages/compiler/src/targets/wasm/layout/sizes.js';
import type { Call } from '../../packages/runtime/src/engines/engine.js';
import { Executor } from '../../packages/runtime/src/engines/wasm/executor.js';
import { paceOf } from '../../packages/runtime/src/profile/pace.js';
import { Pool } from '../../packages/runtime/src/engines/wasm/pool.js';
import { importsFor, type Exports } from '../../packages/runtime/src/engines/wasm/programs.js';
import { Units } from '../../packages/runtime/src/engines/wasm/units.js';
import { heap, HEAP_MAX_PAGES } from '../../packages/runtime/src/memory/heap.js';
import type { NumberArray } from '../../packages/runtime/src/types.js';

const PACKED: GangShape = { id: 'globalId', across: 0, packs: 1, rows: 1 };

export const FORMATIONS = {
  alone: [ALONE],
  'one pack': [PACKED, ALONE],
  'two packs': [{ ...PACKED, packs: 2 }, PACKED, ALONE],
  rows: [{ ...PACKED, down: 1, packs: 2, rows: 4 }, PACKED, ALONE],
} satisfies Record<string, GangShape[]>;

const pool = Object.assign(new Pool(heap()!), { limit: 1 });

/** The arrays among `values` must come from `alloc`. */
export async function runIr(
  source: Block,
  values: readonly (number | NumberArray)[],
  [width, height]: readonly [number, number],
  gangShapes: readonly GangShape[],
): Promise<void> {
  const item = ([0, 1, 2] as const).map((d) => builtin('globalId', d));
  const body = rewriteStmts(source, (stmt) => (stmt.kind === 'check' ? { ...stmt, item } : stmt));
  const layout: Layout = {
    versions: gangShapes.map((gangShape) => ({ gangShape, body })),
    unit: [lanesOf(gangShapes[0]), gangShapes[0].rows, 1],
    axes: [0, 1, 2],
    gangShapes: new Map(),
    accumulated: [],
    separable: new Map(),
    unbounded: new Map(),
    lengthOf: (array) => fixedLength(array, []),
  };
  const emitted = emitWasm(layout, values.length, { shared: true, maximumPages: HEAP_MAX_PAGES });
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(emitted.bytes), importsFor(pool.heap.memory));
  const program = { ...emitted, ...(exports as unknown as Exports), id: 0, standings: [], computers: [] };

  const size = [width, height, 1] as const;
  const launch = { size, localSize: [1, 1, 1], start: [0, 0, 0], end: size, passes: 1 } as const;
  const descriptor = { name: 'Test', summary: { cost: {} } };
  const call = {
    descriptor,
    capture: { lengths: [], nested: [] },
    values,
    launch,
    seed: 0,
    profile: [],
    notes: [],
  } as unknown as Call;
  const units = new Units(program, launch);
  const arrays = values.map((value) => (typeof value === 'number' ? undefined : value));
  const staging = { regions: [], chunks: 1, chunkLayers: units.layers, bytes: 0 };
  await new Executor(
    call,
    { launch, program, units, operations: 1, pace: paceOf('wasm', call.descriptor), arrays, separate: [], staging },
    pool,
  ).run();
}
