/**
 * A kernel that runs as plain JavaScript reads its own fields. If its call has to wait, they are put
 * back as they were at the call for as long as it runs.
 */
type Holder = Record<string, unknown>;

interface Field {
  readonly holder: Holder;
  readonly key: string;
  value: unknown;
}

const waiting = new Set<Snapshot>();

function isSettings(value: unknown): value is Holder {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

function fieldsOf(holder: Holder, seen: Set<Holder>): Field[] {
  if (seen.has(holder)) return [];
  seen.add(holder);
  return Object.entries(Object.getOwnPropertyDescriptors(holder)).flatMap(([key, { value }]) => [
    { holder, key, value: value as unknown },
    ...(isSettings(value) ? fieldsOf(value, seen) : []),
  ]);
}

/** The values of a kernel's own fields and nested settings. Getters are not called. */
export function fieldValues(kernel: object): unknown[] {
  return fieldsOf(kernel as Holder, new Set()).map(({ value }) => value);
}

export class Snapshot {
  readonly #fields: Field[];

  constructor(kernel: object) {
    const isData = ({ holder, key }: Field): boolean => !!Object.getOwnPropertyDescriptor(holder, key)?.writable;
    this.#fields = fieldsOf(kernel as Holder, new Set()).filter(isData);
    waiting.add(this);
  }

  /** Runs `work`, which must not await, with the fields as they were. What it writes to them stays. */
  during<T>(work: () => T): T {
    const present = this.#fields.map(({ holder, key }) => holder[key]);
    for (const { holder, key, value } of this.#fields) holder[key] = value;
    try {
      return work();
    } finally {
      this.#fields.forEach((field, i) => {
        const { holder, key, value } = field;
        const written = holder[key];
        if (!Object.is(written, value)) for (const each of waiting) each.#follow(holder, key, value, written);
        if (!Object.is(present[i], value)) holder[key] = present[i];
      });
    }
  }

  /** A later call must see what an earlier one wrote, unless the user set the field in between. */
  #follow(holder: Holder, key: string, before: unknown, after: unknown): void {
    const field = this.#fields.find((each) => each.holder === holder && each.key === key);
    if (field && Object.is(field.value, before)) field.value = after;
  }

  close(): void {
    waiting.delete(this);
  }
}
