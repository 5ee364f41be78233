import { readFileSync } from 'node:fs';
import { KernelError } from 'runwide';
import { expect } from 'vitest';

export async function faultOf(call: Promise<unknown>): Promise<KernelError> {
  const error = await call.then(
    () => undefined,
    (thrown: unknown) => thrown,
  );
  expect(error).toBeInstanceOf(KernelError);
  return error as KernelError;
}

/** Finds lines of a file by the comments that end them. */
export function markers(url: string | URL): (marker: string) => number {
  const lines = readFileSync(new URL(url), 'utf8').split('\n');
  return (marker) => lines.findIndex((line) => line.endsWith(`// ${marker}`)) + 1;
}
