/** Brings a descriptor of an earlier version to today's, with the meaning that it had. */
import type { ConvertedDescriptor } from './descriptor.js';

/** In version 1, fractions were float32 unless the options said otherwise. Its shader lacks later fixes. */
function fromVersion1({ shader: _, ...descriptor }: ConvertedDescriptor): ConvertedDescriptor {
  return {
    ...descriptor,
    version: 2,
    options: { precision: 'f32', drawsFloats: true, cutsRoundedFloats: true, ...descriptor.options },
  };
}

export function migrate(descriptor: ConvertedDescriptor): ConvertedDescriptor {
  return descriptor.version === 1 ? fromVersion1(descriptor) : descriptor;
}
