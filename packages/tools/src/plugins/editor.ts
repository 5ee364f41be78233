/** A TypeScript language-service plugin: diagnostics as one types, and a number's kind on hover. */
import { normalize, relative, resolve } from 'pathe';
import type TS from 'typescript';
import { CATALOGUE } from '../../../compiler/src/diagnostics/catalogue.js';
import type { Diagnostic, SourceLocation } from '../../../compiler/src/diagnostics/diagnostic.js';
import { compileFile } from '../../../compiler/src/front/compile.js';
import type { CompiledFile } from '../../../compiler/src/front/compiled.js';
import { Programs } from '../../../compiler/src/front/source/programs.js';
import { describeKindAt } from '../listings/kinds.js';
import { disk } from '../project/disk.js';
import { ImportGraph } from '../project/import-graph.js';
import { isProjectScript } from '../project/sources.js';

/** Compiles the editor's text of each file, which may be unsaved, once for each state of the project. */
class Workspace {
  readonly root: string;
  readonly #programs: Programs;
  readonly #compiled = new Map<string, CompiledFile | undefined>();
  #program?: TS.Program;
  #graph?: ImportGraph;

  constructor(private readonly info: TS.server.PluginCreateInfo) {
    this.root = normalize(info.project.getCurrentDirectory());
    this.#programs = new Programs({ ...disk, readFile: (path) => this.#read(path) }, this.root);
  }

  sourceFile(path: string): TS.SourceFile | undefined {
    return this.#program?.getSourceFile(resolve(this.root, path));
  }

  compile(path: string): CompiledFile | undefined {
    const program = this.info.languageService.getProgram();
    if (program !== this.#program || !this.#graph) {
      this.#program = program;
      this.#graph = new ImportGraph((each) => this.#read(each));
      this.#programs.refresh();
      this.#compiled.clear();
    }
    if (!this.#compiled.has(path)) {
      const isCandidate = isProjectScript(path) && this.#graph.mayHoldKernels(path);
      this.#compiled.set(path, isCandidate ? compileFile(this.#programs, path, this.#graph.textOf(path)) : undefined);
    }
    return this.#compiled.get(path);
  }

  #read(path: string): string | undefined {
    return this.sourceFile(path)?.text ?? disk.readFile(path);
  }
}

type Span = Pick<TS.Diagnostic, 'file' | 'start' | 'length'>;

function spanOf(workspace: Workspace, { file: name, line, column, length }: SourceLocation): Span {
  const file = workspace.sourceFile(name);
  return { file, start: file?.getPositionOfLineAndCharacter(line - 1, column), length };
}

/** A fault in another file is underlined at the call that leads to it. */
function toEditor(ts: typeof TS, workspace: Workspace, path: string, diagnostic: Diagnostic): TS.Diagnostic {
  const { severity, message, fix, location, chain } = diagnostic;
  const code = Number(diagnostic.code.slice(2));
  const places = [
    { location, text: message },
    ...chain.map((step) => ({ location: step.location, text: `Called from ${step.caller}.` })),
  ].map(({ location, text }) => ({ ...spanOf(workspace, location), messageText: text }));
  const file = workspace.sourceFile(path);
  const shown = places.find((place) => place.file === file);
  return {
    ...(shown ?? { file, start: 0, length: 0 }),
    source: 'runwide',
    code,
    category: severity === 'error' ? ts.DiagnosticCategory.Error : ts.DiagnosticCategory.Warning,
    messageText: `${diagnostic.code}: ${message}\nFix: ${fix}`,
    relatedInformation: places
      .filter((place) => place !== shown && place.file)
      .map((place) => ({ ...place, code, category: ts.DiagnosticCategory.Message })),
  };
}

function kindAt(workspace: Workspace, path: string, position: number): string | undefined {
  const kernels = workspace.compile(path)?.kernels ?? [];
  const place = workspace.sourceFile(path)?.getLineAndCharacterOfPosition(position);
  const trees = kernels.flatMap((kernel) => (kernel.kind === 'converted' ? [kernel.tree] : []));
  const file = relative(workspace.root, path);
  return place && describeKindAt(trees, { file, line: place.line + 1, column: place.character });
}

function create(ts: typeof TS, info: TS.server.PluginCreateInfo): TS.LanguageService {
  const service = info.languageService;
  const workspace = new Workspace(info);
  return {
    ...service,
    getSemanticDiagnostics(path) {
      // TypeScript underlines syntax errors itself.
      const own = workspace.compile(path)?.diagnostics.filter(({ code }) => code !== CATALOGUE['syntax-error'].code);
      const added = (own ?? []).map((each) => toEditor(ts, workspace, path, each));
      return [...service.getSemanticDiagnostics(path), ...added];
    },
    getQuickInfoAtPosition(path, position, ...rest) {
      const found = service.getQuickInfoAtPosition(path, position, ...rest);
      const kind = found && kindAt(workspace, path, position);
      if (!kind) return found;
      const documentation = found.documentation ?? [];
      const text = `${documentation.length > 0 ? '\n\n' : ''}In the kernel: ${kind}.`;
      return { ...found, documentation: [...documentation, { kind: 'text', text }] };
    },
  };
}

export default function plugin({ typescript }: { typescript: typeof TS }): TS.server.PluginModule {
  return { create: (info) => create(typescript, info) };
}
