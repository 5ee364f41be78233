import { Drafts } from './drafts.js';
import { SCENES, subjectAt } from './gallery.js';
import { cancel, isRunning, start } from './jobs.js';
import { hashFor } from './links.js';
import { chooseMedia, forgetMedia, pauseMedia } from './media.js';
import { race } from './race.js';
import { run } from './run.js';
import { showDrafts } from './views/drafts.js';
import { SourceEditor } from './views/editor.js';
import { byId, element } from './views/elements.js';
import { clearRace } from './views/race.js';
import { clearResult, onLineChosen, showFailure, showPicker, showStopped } from './views/result.js';
import { hideLink, showLink } from './views/share.js';
import { createWgslView } from './views/wgsl.js';
import { askCompiler } from './workers.js';

const TYPING_PAUSE = 250;

const kernels = byId<HTMLSelectElement>('kernels');
const setWgsl = createWgslView();
let drafts: Drafts;
let pause: ReturnType<typeof setTimeout> | undefined;

const editor: SourceEditor = new SourceEditor({
  changed,
  run: () => begin(run),
  kindAt: (line, column) =>
    askCompiler((compiler) => compiler.kindAt(editor.source, line, column)).catch(() => undefined),
});

async function showWgsl(): Promise<void> {
  const { source } = editor;
  const code = await askCompiler((compiler) => compiler.wgsl(source, kernels.selectedIndex)).catch(
    (error: Error) => `// ${error.message}`,
  );
  if (source === editor.source) setWgsl(code ?? '// No kernel was converted.');
}

async function check(): Promise<void> {
  const { source } = editor;
  const checked = await askCompiler((compiler) => compiler.check(source)).catch((error: Error) => error);
  if (source !== editor.source) return;
  byId('reload').hidden = !(checked instanceof Error);
  if (checked instanceof Error) {
    byId('status').textContent = 'The compiler did not load.';
    return;
  }
  editor.showDiagnostics(checked.diagnostics);
  const { length } = checked.diagnostics;
  byId('status').textContent = length === 0 ? 'No problems' : length === 1 ? '1 problem' : `${length} problems`;
  const chosen = kernels.value;
  kernels.replaceChildren(...checked.kernels.map((name) => new Option(name, name, false, name === chosen)));
  await showWgsl();
}

function stop(): void {
  cancel();
  pauseMedia();
  clearRace();
}

/** Nothing that is shown may outlast the code that it came from. */
function clear(note: string): void {
  stop();
  clearResult(note);
  showPicker(false);
}

function begin(job: (source: string, signal: AbortSignal) => Promise<void>): void {
  clear('Compiling…');
  if (!byId('reload').hidden) void check();
  void start((signal) => job(editor.source, signal));
}

function refreshDrafts(): void {
  showDrafts(drafts, editor.source, (source) => editor.replace(source));
}

function changed(): void {
  byId('unsaved').hidden = drafts.save(editor.source);
  refreshDrafts();
  hideLink();
  // The address may still carry the code as it was shared.
  if (location.hash !== drafts.subject.hash) history.replaceState(null, '', drafts.subject.hash || location.pathname);
  clear('The code has changed. Press Run.');
  clearTimeout(pause);
  pause = setTimeout(check, TYPING_PAUSE);
}

async function share(): Promise<void> {
  const { source } = editor;
  const { origin, original, hash } = drafts.subject;
  const shared = origin === 'gallery' && source === original ? hash : await hashFor(source);
  if (source !== editor.source) return;
  history.replaceState(null, '', shared || location.pathname);
  await showLink(location.href);
}

async function openAddress(): Promise<void> {
  const { hash } = location;
  const subject = await subjectAt(hash);
  if (hash !== location.hash) return;
  drafts = new Drafts(subject);
  for (const link of byId('gallery').querySelectorAll('a')) {
    link.ariaCurrent = link.hash === `#${subject.name}` ? 'page' : null;
  }
  // The visitor chose it for other code than this.
  forgetMedia();
  hideLink();
  editor.open(drafts.shown?.source ?? subject.original);
  refreshDrafts();
  void check();

  // Only the gallery's own code runs unasked.
  if (editor.source !== subject.original) return clear('These are your edits. Press Run.');
  if (subject.origin === 'link') return clear('This code came with the link. Read it, then press Run.');
  if (subject.origin === 'damaged link') {
    clear('');
    return showFailure('This link is damaged or cut short, so its code cannot be read.');
  }
  const mayMove = !matchMedia('(prefers-reduced-motion: reduce)').matches;
  begin((source, signal) => run(source, signal, { mayMove }));
}

async function pickMedia(): Promise<void> {
  const input = byId<HTMLInputElement>('media');
  const file = input.files?.[0];
  if (!file) return;
  input.value = '';
  try {
    await chooseMedia(file);
    if (!isRunning()) begin(run);
  } catch (error) {
    stop();
    showFailure((error as Error).message);
  }
}

byId('gallery').append(
  ...Object.entries(SCENES).map(([name, title]) => Object.assign(element('a', '', title), { href: `#${name}` })),
);
byId('run').onclick = () => {
  if (!isRunning()) return begin(run);
  stop();
  showStopped();
};
byId('race').onclick = () => begin(race);
byId('share').onclick = share;
byId('media').onchange = pickMedia;
kernels.onchange = showWgsl;
onLineChosen((line) => editor.goTo({ line, column: 0 }));
addEventListener('storage', refreshDrafts);
addEventListener('hashchange', openAddress);
void openAddress();
