// A module with private state, which kernels in other files reach through its functions.
const CURVE = new Float32Array(8);
for (let i = 0; i < CURVE.length; i++) CURVE[i] = i * i;

let exposure = 1;

export function setExposure(value: number) {
  exposure = value;
}

export function tone(level: number) {
  return CURVE[level & 7] * exposure;
}

export let offset = 0;

export function setOffset(value: number) {
  offset = value;
}

export const shifted = (x: number) => x + offset;

export const SCALE = 4;

export default function negate(x: number) {
  return -x;
}
