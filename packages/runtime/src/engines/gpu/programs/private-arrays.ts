import { PROMISED_PRIVATE_BYTES } from '../../../../../format/src/contracts/schedule.js';

/** No limit tells how much private memory a device has, and each driver refuses more in words of its own. */
export function privateArrayTooLarge(code: string): string | undefined {
  const arrays = [...code.matchAll(/var (\S+) = array<(\S+), (\d+)>\(\)/g)]
    .map(([, name, type, length]) => ({ name, bytes: +length * (type.startsWith('vec2') ? 8 : 4) }))
    .sort((a, b) => b.bytes - a.bytes);
  const bytes = arrays.reduce((sum, each) => sum + each.bytes, 0);
  if (bytes <= PROMISED_PRIVATE_BYTES) return undefined;
  return (
    `an item's private arrays, of which \`${arrays[0].name}\` is the largest, take ${bytes} bytes, and WebGPU ` +
    `promises ${PROMISED_PRIVATE_BYTES}. Give each item a part of an array in a field, or run it on the CPU.`
  );
}
