export const SHARED = { gain: 2, curve: (x: number) => x + 1 } as const;

const PRIVATE = [1, 2, 3] as const;

export function fromPrivateTable(i: number) {
  return PRIVATE[i % 3];
}

export function changePrivateTable(value: number) {
  Object.assign(PRIVATE, [value]);
}
