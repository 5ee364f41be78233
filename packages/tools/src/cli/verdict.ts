/** What `runwide run --verify` has found, over all calls. */
import { getOrAdd } from '../../../format/src/maps.js';
import { formatRatio, type Difference } from '../../../runtime/src/explain/difference.js';
import type { Verification } from '../../../runtime/src/explain/verify.js';
import { formatCount, formatTable } from '../../../runtime/src/profile/format.js';

interface Findings {
  items: number;
  readonly backends: Set<string>;
  /** By output. */
  readonly worst: Map<string, Difference>;
  readonly skipped: Set<string>;
}

export class Verdict {
  readonly #kernels = new Map<string, Findings>();

  constructor(private readonly tolerance: number) {}

  add(kernel: string, verification: Verification): void {
    const findings = getOrAdd(this.#kernels, kernel, () => ({
      items: 0,
      backends: new Set<string>(),
      worst: new Map(),
      skipped: new Set<string>(),
    }));
    if ('skipped' in verification) return void findings.skipped.add(verification.skipped.replace(/\.$/, ''));
    findings.items += verification.items;
    for (const backend of verification.backends) findings.backends.add(backend);
    for (const difference of verification.differences) {
      if (difference.relative > (findings.worst.get(difference.name)?.relative ?? -1)) {
        findings.worst.set(difference.name, difference);
      }
    }
  }

  /** The outputs that are past the tolerance. */
  get failures(): string[] {
    return [...this.#kernels].flatMap(([kernel, { worst }]) =>
      [...worst.values()].filter(({ relative }) => relative > this.tolerance).map(({ name }) => `${kernel}.${name}`),
    );
  }

  toString(): string {
    const rows = [...this.#kernels].flatMap(([kernel, { items, backends, worst }]) =>
      [...worst.values()].map(({ name, index, got, want, relative }) => {
        const element = relative === 0 ? ['0', '', '', ''] : [formatRatio(relative), index, got, want].map(String);
        return [`${kernel}.${name}`, [...backends].join(', '), formatCount(items), ...element];
      }),
    );
    const head = ['output', 'ran on', 'items', 'worst difference', 'at', 'kernel', 'source'];
    const skipped = [...this.#kernels].flatMap(([kernel, findings]) =>
      [...findings.skipped].map((why) => `A call of ${kernel} was not verified: ${why}.`),
    );
    return [
      ...(rows.length > 0 ? [formatTable([head, ...rows], 2), ''] : []),
      ...skipped,
      this.#conclusion(rows.length),
    ].join('\n');
  }

  #conclusion(outputs: number): string {
    const { failures, tolerance } = this;
    if (outputs === 0) return 'No call was verified.';
    if (failures.length === 0) return `Verified: every output is within the tolerance of ${tolerance}.`;
    return (
      `Failed: past the tolerance of ${tolerance}: ${failures.join(', ')}. ` +
      "Float32 may have lost digits: try `static options = { precision: 'f64' }`, or annotate a value as `f64`."
    );
  }
}
