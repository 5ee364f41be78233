/** The one private intrinsic that descriptors store: `runwide/ops` sorts with it. The compiler makes a call one instruction. */

export function countOnes(bits: number): number {
  let count = 0;
  for (let rest = bits | 0; rest !== 0; rest &= rest - 1) count++;
  return count;
}
