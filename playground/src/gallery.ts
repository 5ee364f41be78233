/** The examples, and the user's edits to each, which outlast a reload. */
const sources = import.meta.glob<string>('../../examples/scenes/*.ts', {
  query: '?raw',
  import: 'default',
  eager: true,
});

export const SCENES: Readonly<Record<string, string>> = {
  mandelbrot: 'Mandelbrot',
  'path-tracer': 'Path tracer',
  'n-body': 'N-body',
  life: 'Life',
  filters: 'Blur and edges',
  'k-means': 'k-means',
  'option-pricing': 'Option pricing',
};

const draftKey = (scene: string): string => `runwide.draft.${scene}`;

export function originalOf(scene: string): string {
  return sources[`../../examples/scenes/${scene}.ts`];
}

export function sourceOf(scene: string): string {
  return localStorage.getItem(draftKey(scene)) ?? originalOf(scene);
}

export function saveDraft(scene: string, source: string): void {
  if (source === originalOf(scene)) localStorage.removeItem(draftKey(scene));
  else localStorage.setItem(draftKey(scene), source);
}
