/** The controls that move between the original and the visitor's drafts. */
import type { Draft, Drafts } from '../drafts.js';
import { byId } from './elements.js';

const dates = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});

function titleOf({ time, source }: Draft): string {
  const lines = source.trimEnd().split('\n').length;
  return `${time > 0 ? dates.format(time) : 'Earlier'} · ${lines} ${lines === 1 ? 'line' : 'lines'}`;
}

export function showDrafts(drafts: Drafts, source: string, open: (source: string) => void): void {
  const { all, restorable, subject } = drafts;
  const isEdited = source !== subject.original;
  const reset = byId('reset');
  reset.hidden = !isEdited && !restorable;
  reset.textContent = isEdited ? 'Undo my edits' : 'Restore my edits';
  reset.onclick = () => open(isEdited ? subject.original : restorable!.source);

  const list = byId<HTMLSelectElement>('drafts');
  list.hidden = all.length < 2;
  list.replaceChildren(new Option('Original'), ...all.map((draft) => new Option(titleOf(draft))));
  list.selectedIndex = 1 + all.findIndex((draft) => draft.source === source);
  list.onchange = () => open(all[list.selectedIndex - 1]?.source ?? subject.original);
}
