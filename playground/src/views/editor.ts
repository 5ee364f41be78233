/** The TypeScript editor, with its diagnostics and hovers. */
import { javascript } from '@codemirror/lang-javascript';
import { lintGutter, setDiagnostics } from '@codemirror/lint';
import { EditorState, Prec, type Text } from '@codemirror/state';
import { oneDark } from '@codemirror/theme-one-dark';
import { EditorView, hoverTooltip, keymap, type Tooltip } from '@codemirror/view';
import { basicSetup } from 'codemirror';
import type { Diagnostic, SourceLocation } from 'runwide/compiler';
import { byId, element } from './elements.js';

export interface EditorEvents {
  changed(): void;
  run(): void;
  kindAt(line: number, column: number): Promise<string | undefined>;
}

type Position = Pick<SourceLocation, 'line' | 'column'>;

function offsetOf(text: Text, { line, column }: Position): number {
  return Math.min(text.line(Math.max(1, Math.min(line, text.lines))).from + column, text.length);
}

export class SourceEditor {
  private readonly view = new EditorView({ parent: byId('source') });

  constructor(private readonly events: EditorEvents) {}

  get source(): string {
    return this.view.state.doc.toString();
  }

  /** Starts afresh, so that undo cannot bring back another example. */
  open(doc: string): void {
    const { events } = this;
    const extensions = [
      Prec.high(keymap.of([{ key: 'Mod-Enter', run: () => (events.run(), true) }])),
      basicSetup,
      javascript({ typescript: true }),
      oneDark,
      lintGutter(),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': 'TypeScript source' }),
      hoverTooltip((_, position) => this.tooltip(position)),
      EditorView.updateListener.of(({ docChanged }) => docChanged && events.changed()),
    ];
    this.view.setState(EditorState.create({ doc, extensions }));
    this.showDiagnostics([]);
  }

  replace(insert: string): void {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert } });
  }

  goTo(position: Position): void {
    this.view.dispatch({ selection: { anchor: offsetOf(this.view.state.doc, position) }, scrollIntoView: true });
    this.view.focus();
  }

  showDiagnostics(diagnostics: readonly Diagnostic[]): void {
    const { view } = this;
    const { doc } = view.state;
    const marks = diagnostics.map(({ location, severity, code, message, fix }) => {
      const from = offsetOf(doc, location);
      return {
        from,
        to: Math.min(from + location.length, doc.length),
        severity,
        source: code,
        message: `${message} ${fix}`,
      };
    });
    view.dispatch(setDiagnostics(view.state, marks));
    byId('problems').replaceChildren(
      ...marks.map(({ severity, source, message }, i) => {
        const link = element('button', 'line', `${source}, line ${diagnostics[i].location.line}`);
        link.onclick = () => this.goTo(diagnostics[i].location);
        return element('li', severity, link, message);
      }),
    );
  }

  private async tooltip(position: number): Promise<Tooltip | null> {
    const line = this.view.state.doc.lineAt(position);
    const kind = await this.events.kindAt(line.number, position - line.from);
    return kind ? { pos: position, above: true, create: () => ({ dom: element('div', 'kind', kind) }) } : null;
  }
}
