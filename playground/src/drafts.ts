/**
 * The visitor's edits, which outlast the page. A tab writes only to drafts that it has started, so two tabs never
 * overwrite each other, and going back to the original deletes nothing.
 */
import type { Subject } from './gallery.js';

export interface Draft {
  readonly key: string;
  readonly source: string;
  readonly time: number;
  /** The visitor went back to the original from it, so a new tab does not open it. */
  readonly isUndone?: boolean;
}

/** What a tab has done with one subject's drafts, by their keys. */
interface Memory {
  /** Empty for the original. */
  shown?: string;
  own?: string;
  undone?: string;
}

/** For each subject. The oldest gives way. */
const MOST_DRAFTS = 20;
const MEMORY_KEY = 'runwide.tab';

/** Storage may be forbidden, and what it holds may be damaged. */
function attempt<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

const memories = new Map(attempt(() => Object.entries<Memory>(JSON.parse(sessionStorage.getItem(MEMORY_KEY)!))));

/** A duplicated tab inherits `sessionStorage`, so the right to write goes there only while the page is away. */
function remember(isLeaving: boolean): void {
  const entries = [...memories].map(([name, memory]) => [name, isLeaving ? memory : { ...memory, own: undefined }]);
  attempt(() => sessionStorage.setItem(MEMORY_KEY, JSON.stringify(Object.fromEntries(entries))));
}

remember(false);
addEventListener('pageshow', () => remember(false));
addEventListener('pagehide', () => remember(true));

function write({ key, ...draft }: Draft): void {
  localStorage.setItem(key, JSON.stringify(draft));
}

export class Drafts {
  readonly #prefix: string;
  readonly #memory: Memory;

  constructor(readonly subject: Subject) {
    this.#prefix = `runwide.draft.${subject.name}`;
    this.#memory = memories.get(subject.name) ?? {};
    memories.set(subject.name, this.#memory);
    const { shown } = this.#memory;
    if (shown !== '' && !this.shown) this.#memory.shown = this.all.find(({ isUndone }) => !isUndone)?.key ?? '';
    remember(false);
  }

  #read(key: string | undefined): Draft | undefined {
    const text = key ? attempt(() => localStorage.getItem(key)) : undefined;
    if (!key || typeof text !== 'string') return undefined;
    // The first release kept one draft, as plain text.
    if (key === this.#prefix) return { key, source: text, time: 0 };
    const draft = attempt(() => JSON.parse(text) as Draft);
    return typeof draft?.source === 'string' ? { ...draft, key } : undefined;
  }

  /** The newest first. */
  get all(): Draft[] {
    const keys = attempt(() => Object.keys(localStorage)) ?? [];
    const own = keys.filter((key) => key === this.#prefix || key.startsWith(`${this.#prefix}.`));
    return own.flatMap((key) => this.#read(key) ?? []).sort((a, b) => b.time - a.time);
  }

  get shown(): Draft | undefined {
    return this.#read(this.#memory.shown);
  }

  /** The draft that this tab went back to the original from, or else the newest. */
  get restorable(): Draft | undefined {
    return this.#read(this.#memory.undone) ?? this.all.at(0);
  }

  #mark(draft: Draft | undefined, isUndone: boolean): void {
    if (!draft) return;
    const key = draft.key === this.#prefix ? `${this.#prefix}.first` : draft.key;
    write({ ...draft, key, isUndone });
    if (key !== draft.key) localStorage.removeItem(draft.key);
    this.#memory[isUndone ? 'undone' : 'shown'] = key;
  }

  #store(source: string): void {
    const memory = this.#memory;
    const { all } = this;
    if (source === this.subject.original) {
      this.#mark(this.shown, true);
      memory.shown = '';
      return;
    }
    const isOwn = memory.own !== undefined && memory.shown === memory.own;
    const same = all.find((draft) => draft.source === source);
    if (same) return this.#mark(same, false);
    if (!isOwn) for (const { key } of all.slice(MOST_DRAFTS - 1)) localStorage.removeItem(key);
    const key = isOwn ? memory.own! : `${this.#prefix}.${Math.random().toString(36).slice(2)}`;
    write({ key, source, time: Date.now() });
    memory.shown = memory.own = key;
  }

  /** Gives whether the browser has kept it. */
  save(source: string): boolean {
    const isKept = attempt(() => (this.#store(source), true)) ?? false;
    remember(false);
    return isKept;
  }
}
