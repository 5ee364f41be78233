/** The shader that a build makes for a small kernel's likeliest small call, so that such a call loads no compiler. */
import type { ConvertedDescriptor, InputKind, Summary } from '../descriptor.js';
import type { Input } from '../tree/nodes.js';
import { withImmediates } from './immediates.js';
import type { RangeShape } from './schedule.js';
import type { Layout, Outline, Placement, WgslProgram, WgslRequest } from './wgsl.js';

/** The package's version. Any other release ignores the shader, so its format is free to change. */
export const RELEASE = '0.1.0';

/** The most items in such a call. */
export const LIGHT_ITEMS = 2 ** 20;

export interface Precompiled {
  readonly release: string;
  readonly kinds: readonly InputKind[];
  readonly outline: Outline;
  /** The conditions that the code relies on. */
  readonly proven: string;
  readonly threads: number;
  readonly code: string;
  readonly layout: Layout;
}

/** A whole range in one dimension, with an item to a thread, in arrays that each have a buffer of their own. */
export function likeliestRequest(inputs: readonly Input[], { uses }: Summary): WgslRequest {
  const placements: (Placement | undefined)[] = [];
  const writable: boolean[] = [];
  inputs.forEach((_, input) => {
    if (!uses[input].read && !uses[input].written) return;
    placements[input] = {
      binding: writable.push(uses[input].written) - 1,
      shifted: false,
      aligned: true,
      windowed: false,
    };
  });
  const shape: RangeShape = { extent: [LIGHT_ITEMS, 1, 1], whole: true, alignedStart: true, localSize: [1, 1, 1] };
  const device = { maxThreads: 256, maxGroupBytes: 0, subgroups: false };
  return {
    device,
    shape,
    placements,
    writable,
    constants: [],
    immediateBytes: 0,
    componentStores: false,
    repeats: false,
  };
}

export function precompiledFor(
  { shader, summary }: ConvertedDescriptor,
  kinds: readonly InputKind[],
): Precompiled | undefined {
  const found = shader === undefined ? undefined : (JSON.parse(shader) as Precompiled);
  const suits =
    found?.release === RELEASE && kinds.every((kind, i) => kind === found.kinds[i] || !summary.uses[i].used);
  return suits ? found : undefined;
}

/** Its program, if that is right for this request. A kernel that has one cannot tell local sizes apart. */
export function programFrom(
  { proven: relied, threads, code, layout }: Precompiled,
  { inputs, summary }: ConvertedDescriptor,
  proven: string,
  request: WgslRequest,
): WgslProgram | undefined {
  const essentials = ({ shape, placements, constants, optimise, mostIterations }: WgslRequest): string =>
    JSON.stringify([shape.extent, shape.whole, shape.size, placements, constants, optimise, mostIterations]);
  const isSame = essentials(request) === essentials(likeliestRequest(inputs, summary));
  const holds = [...relied].every((digit, i) => digit <= proven[i]);
  if (!isSame || !holds || threads > request.device.maxThreads || (request.repeats && layout.checks.length > 0))
    return undefined;
  const tiling = { axes: [0, 1, 2], tile: [threads, 1, 1] } as const;
  return withImmediates(
    { code, layout, workgroupSize: [threads, 1, 1], tiling, notes: [], alternatives: [] },
    request.immediateBytes,
  );
}
