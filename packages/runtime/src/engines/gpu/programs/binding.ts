/** Tells the compiler where each input lies. */
import {
  arrayFacts,
  MAX_SCRATCH_BYTES,
  type ArrayFacts,
  type RangeShape,
} from '../../../../../format/src/contracts/schedule.js';
import type { Placement, WgslRequest } from '../../../../../format/src/contracts/wgsl.js';
import type { Call } from '../../engine.js';
import type { PassSettings } from '../../pass-settings.js';
import type { Gpu } from '../device/device.js';
import { ALIGNMENT } from '../memory/copies.js';
import type { Slot, Store } from '../memory/stores.js';
import type { View } from './parameters.js';

/** The arrays as one pass sees them. A call that swaps has a second binding for its odd passes. */
export class Binding {
  readonly stores: Store[] = [];
  readonly writable: boolean[] = [];
  /** By input. */
  readonly views: (View | undefined)[] = [];
  readonly #placements: (Placement | undefined)[] = [];
  readonly #facts: (ArrayFacts | undefined)[] = [];

  constructor({ descriptor, values, swap }: Call, slots: readonly Slot[], isOdd: boolean) {
    const { uses } = descriptor.summary;
    for (let input = 0; input < values.length; input++) {
      const own = values[input];
      if (typeof own === 'number' || !(uses[input].read || uses[input].written)) continue;
      const array = isOdd && swap!.includes(own) ? swap![1 - swap!.indexOf(own)] : own;
      const memory = slots.findIndex(({ region }) => region.members.some((member) => member.array === array));
      const { region, store, start } = slots[memory];
      const offset = start + region.members.find((member) => member.array === array)!.offset;
      let binding = this.stores.indexOf(store);
      if (binding < 0) binding = this.stores.push(store) - 1;
      this.writable[binding] ||= uses[input].written;
      const [windowed, aligned] = [region.isWindowed, (offset | region.bytes) % ALIGNMENT === 0];
      this.#placements[input] = { binding, shifted: offset > 0 || store.isShared || windowed, aligned, windowed };
      this.#facts[input] = arrayFacts(array.length, memory, aligned);
      this.views[input] = { offset, first: 0, count: array.length };
    }
  }

  /** Equal for bindings that give equal requests. */
  key(optimises: boolean): string {
    let key = '';
    this.#placements.forEach((placement, input) => {
      const { binding, shifted, aligned, windowed } = placement!;
      const { memory, wholeVectors, capacity } = this.#facts[input]!;
      key += String.fromCharCode(48 + binding, 48 + +shifted + 2 * +aligned + 4 * +windowed);
      if (optimises) key += `${memory}${wholeVectors ? '+' : '-'}${capacity},`;
    });
    return key;
  }

  request(
    gpu: Gpu,
    call: Call,
    shape: RangeShape,
    constants: WgslRequest['constants'],
    passes?: PassSettings,
  ): WgslRequest {
    return {
      device: gpu.abilities,
      shape,
      optimise: passes && {
        arrays: this.#facts,
        disabled: passes.disabled,
        eager: passes.eager,
        splits: passes.splits,
        variant: passes.variant,
      },
      scratchBytes: this.stores.length < gpu.maxBindings ? Math.min(MAX_SCRATCH_BYTES, gpu.maxBytes) : 0,
      placements: this.#placements,
      writable: this.writable,
      constants,
      immediateBytes: gpu.immediateBytes,
      componentStores: gpu.componentStores,
      dirtyGroupMemory: gpu.dirtyGroupMemory,
      repeats: call.launch.passes > 1,
    };
  }
}
