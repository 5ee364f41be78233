import { byId } from './elements.js';

/** The link is shown too, since a page may be refused the clipboard. */
export async function showLink(link: string): Promise<void> {
  const field = byId<HTMLInputElement>('link');
  field.value = link;
  byId('sharing').hidden = false;
  field.select();
  field.scrollLeft = 0;
  const label = byId('copied');
  label.textContent = 'Copy this link';
  try {
    await navigator.clipboard.writeText(link);
    label.textContent = 'Link copied';
  } catch {
    // The text is selected, for the visitor to copy.
  }
}

export function hideLink(): void {
  byId('sharing').hidden = true;
}
