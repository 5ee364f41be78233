/** The generated WGSL, beside the editor. */
import { StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import { clike } from '@codemirror/legacy-modes/mode/clike';
import { EditorState } from '@codemirror/state';
import { oneDarkHighlightStyle } from '@codemirror/theme-one-dark';
import { EditorView } from '@codemirror/view';
import { byId } from './elements.js';

const IDLE_PASS = /^ *\/\/ (\w+) did not fire(: .*)\n/gm;

const words = (list: string): Record<string, boolean> =>
  Object.fromEntries(list.split(' ').map((word) => [word, true]));

const wgsl = clike({
  name: 'wgsl',
  keywords: words('fn let var const struct enable if else for while loop continuing break continue return'),
  types: words('bool i32 u32 f32 vec2 vec3 vec4 array atomic'),
  atoms: words('true false'),
});

/** These comments would fill the first screen of the shader, so they fold away beneath it. */
function showIdlePasses(code: string): void {
  const notes = [...code.matchAll(IDLE_PASS)].map(([, pass, why]) => pass + why);
  const details = byId('idle-passes');
  details.hidden = notes.length === 0;
  details.querySelector('summary')!.textContent = `Passes that did not fire: ${notes.length}`;
  details.querySelector('pre')!.textContent = notes.join('\n');
}

export function createWgslView(): (code: string) => void {
  const extensions = [
    StreamLanguage.define(wgsl),
    syntaxHighlighting(oneDarkHighlightStyle),
    EditorState.readOnly.of(true),
    EditorView.contentAttributes.of({ 'aria-label': 'Generated WGSL' }),
  ];
  const view = new EditorView({ parent: byId('wgsl'), extensions });
  return (code) => {
    showIdlePasses(code);
    view.setState(EditorState.create({ doc: code.replace(IDLE_PASS, ''), extensions }));
  };
}
