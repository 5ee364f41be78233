import { wrap, type Remote } from 'comlink';
import { originalOf, saveDraft, SCENES, sourceOf } from './gallery.js';
import { start, stop } from './jobs.js';
import { SourceEditor } from './views/editor.js';
import { byId, element } from './views/elements.js';
import { clearRace, race, showPrediction } from './views/race.js';
import { dimPicture, showOutcome } from './views/result.js';
import { createWgslView } from './views/wgsl.js';
import type { Compiler } from './workers/compiler.js';
import type { Runner } from './workers/runner.js';

const TYPING_PAUSE = 250;

const compiler = wrap<Compiler>(new Worker(new URL('./workers/compiler.ts', import.meta.url), { type: 'module' }));
const kernels = byId<HTMLSelectElement>('kernels');
const setWgsl = createWgslView();
let scene = '';
let pause: ReturnType<typeof setTimeout> | undefined;

const editor: SourceEditor = new SourceEditor({
  changed() {
    saveDraft(scene, editor.source);
    clearTimeout(pause);
    pause = setTimeout(check, TYPING_PAUSE);
  },
  run,
  kindAt: (line, column) => compiler.kindAt(editor.source, line, column),
});

async function showWgsl(): Promise<void> {
  const { source } = editor;
  const code = await compiler.wgsl(source, kernels.selectedIndex).catch((error: Error) => `// ${error.message}`);
  if (source === editor.source) setWgsl(code ?? '// No kernel was converted.');
}

async function check(): Promise<void> {
  const { source } = editor;
  byId('reset').hidden = source === originalOf(scene);
  const checked = await compiler.check(source);
  if (source !== editor.source) return;
  editor.showDiagnostics(checked.diagnostics);
  const { length } = checked.diagnostics;
  byId('status').textContent = length === 0 ? 'No problems' : length === 1 ? '1 problem' : `${length} problems`;
  const chosen = kernels.value;
  kernels.replaceChildren(...checked.kernels.map((name) => new Option(name, name, false, name === chosen)));
  await showWgsl();
}

async function runAndExplain(runner: Remote<Runner>, code: string): Promise<void> {
  clearRace();
  dimPicture();
  showOutcome(await runner.run(code));
  showPrediction(await runner.explain());
}

function run(): void {
  void start(async (runner) => runAndExplain(runner, await compiler.code(editor.source)));
}

function runAndRace(): void {
  void start(async (runner) => {
    const code = await compiler.code(editor.source);
    await runAndExplain(runner, code);
    await race(runner, code);
  });
}

function openScene(): void {
  const named = location.hash.slice(1);
  scene = Object.hasOwn(SCENES, named) ? named : Object.keys(SCENES)[0];
  const links = Object.entries(SCENES).map(([name, title]) =>
    Object.assign(element('a', '', title), { href: `#${name}`, ariaCurrent: name === scene ? 'page' : null }),
  );
  byId('gallery').replaceChildren(...links);
  editor.open(sourceOf(scene));
  void check();
  run();
}

byId('run').onclick = () => stop() || run();
byId('race').onclick = runAndRace;
byId('reset').onclick = () => editor.replace(originalOf(scene));
kernels.onchange = showWgsl;
addEventListener('hashchange', openScene);
openScene();
