/** What the address names: an example, or code that a link carries. */
import { carriesCode, codeIn } from './links.js';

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
  'live-filter': 'Live filter',
  filters: 'Blur and edges',
  'k-means': 'k-means',
  'option-pricing': 'Option pricing',
};

export interface Subject {
  /** Its drafts are kept under this. */
  readonly name: string;
  readonly hash: string;
  readonly original: string;
  readonly origin: 'gallery' | 'link' | 'damaged link';
}

/** The editor gives text back with these line ends. */
const normalised = (text: string): string => text.replace(/\r\n?/g, '\n');

export async function subjectAt(hash: string): Promise<Subject> {
  if (!carriesCode(hash)) {
    const name = Object.hasOwn(SCENES, hash.slice(1)) ? hash.slice(1) : Object.keys(SCENES)[0];
    return { name, hash, original: normalised(sources[`../../examples/scenes/${name}.ts`]), origin: 'gallery' };
  }
  // A link ends in its checksum.
  const name = `link-${hash.slice(-16)}`;
  return codeIn(hash).then(
    (code) => ({ name, hash, original: normalised(code), origin: 'link' }),
    () => ({ name: 'damaged-link', hash, original: '', origin: 'damaged link' }),
  );
}
