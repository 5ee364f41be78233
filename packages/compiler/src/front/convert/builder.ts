/** The state of one conversion: the tree so far, and what was found wrong. */
import { getOrAdd } from '../../../../format/src/maps.js';
import type {
  ClassMark,
  Expression,
  Input,
  Place,
  Position,
  Statement,
  TreeFunction,
  TreeModule,
  TreeNumber,
} from '../../../../format/src/tree/nodes.js';
import type { Reason } from '../../diagnostics/catalogue.js';
import type { CallStep, Finding, SourceLocation } from '../../diagnostics/diagnostic.js';
import type { Stamp } from '../compiled.js';
import type { Host, Origin, Scope, World } from '../resolve/meaning.js';
import { accessKey, type Root } from '../resolve/roots.js';
import { locate, locateNode } from '../source/syntax.js';
import type { ts } from '../source/typescript.js';

/** Expressions and statements inside one another, in one function. */
const MAX_NESTING = 400;
/** Expressions and statements in a kernel and all that it calls. */
const MAX_NODES = 100_000;

/** Ends a conversion at once. The builder already holds the finding. */
class LimitPassed extends Error {}

/** The function being converted. */
export interface Frame extends Scope {
  readonly builder: TreeBuilder;
  readonly node: ts.Node;
  readonly result: TreeFunction;
  /** Shared with the functions that enclose this one. */
  readonly variables: Map<ts.Symbol, number>;
  readonly enclosing?: Frame;
  /** What `this` is, in a method of an object that the kernel made. */
  readonly instance?: Place;
  /** It may never be reached, so what is wrong in it only counts once lowering gets there. */
  readonly isSpeculative?: boolean;
  /** The first place that was seen to use this function. */
  readonly caller?: { readonly frame: Frame; readonly node: ts.Node };
}

export function treeNumber(value: number): TreeNumber {
  if (Object.is(value, -0)) return '-0';
  return Number.isFinite(value) ? value : (String(value) as TreeNumber);
}

function chainOf(frame: Frame | undefined): CallStep[] {
  const steps: CallStep[] = [];
  for (let call = frame?.caller; call; call = call.frame.caller) {
    steps.push({ caller: call.frame.result.name, location: locateNode(call.frame.world, call.node) });
  }
  return steps;
}

export class TreeBuilder {
  readonly module: TreeModule = { files: [], variables: [], functions: [] };
  readonly inputs: Input[] = [];
  readonly roots: Root[] = [];
  readonly findings: Finding[] = [];
  /** Functions that have an id but no body yet. A queue, so that long chains of calls need no deep stack. */
  readonly pending: (() => void)[] = [];
  readonly functionIds = new Map<string, number>();
  /** Findings in speculative code, by the number that its `refused` statement has. */
  readonly deferred: Finding[] = [];
  readonly classIds = new Map<ts.ClassLikeDeclaration, number>();
  /** The classes that the kernel makes, by their marks. */
  readonly madeClasses = new Map<ClassMark, Origin>();
  /** The classes that `instanceof` names. */
  readonly testedClasses = new Set<ts.ClassLikeDeclaration>();
  /** Every property that the kernel names. The host's objects and classes show only these. */
  readonly keys = new Set<string>();
  /** Some code takes properties without naming them, as a spread does. */
  usesAllKeys = false;
  usesTables = false;
  readonly stamps: Stamp[] = [];
  /** The host's values that hold functions. */
  readonly linked: Host[] = [];
  needsGroups = false;
  usesNull = false;

  readonly #growing: (() => boolean | void)[] = [];
  readonly #finishers: (() => void)[] = [];
  readonly #lateChecks: (() => void)[] = [];
  readonly #sources: ts.SourceFile[] = [];
  readonly #ends = new Map<string, number>();
  readonly #inputIds = new Map<string, number>();
  readonly #rootIds = new Map<string, number>();
  #depth = 0;
  #size = 0;

  constructor(readonly world: World) {}

  at(node: ts.Node): Position {
    const source = node.getSourceFile();
    if (!this.#sources.includes(source)) {
      this.#sources.push(source);
      this.module.files.push(this.world.nameOf(source));
    }
    const { line, character } = source.getLineAndCharacterOfPosition(node.getStart(source));
    const position: Position = [this.#sources.indexOf(source), line + 1, character];
    const key = position.join();
    this.#ends.set(key, Math.max(node.end, this.#ends.get(key) ?? 0));
    return position;
  }

  /** Finds the source of a place that lowering names. */
  locate(place: { file: string; line: number; column: number }): SourceLocation | undefined {
    const index = this.module.files.indexOf(place.file);
    const end = this.#ends.get([index, place.line, place.column].join());
    if (end === undefined) return undefined;
    const source = this.#sources[index];
    return locate(this.world, source, source.getPositionOfLineAndCharacter(place.line - 1, place.column), end);
  }

  /** Records a finding, and gives a stand-in so that the conversion can go on to find the rest. */
  refuse(frame: Frame | undefined, node: ts.Node, reason: Reason, subject = ''): Expression {
    this.findings.push({ reason, subject, location: locateNode(this.world, node), chain: chainOf(frame) });
    return { kind: 'number', value: 0 };
  }

  /** Refuses at the end, when the whole kernel is known, if `holds` then says so. */
  refuseLater(frame: Frame, node: ts.Node, reason: Reason, holds: () => boolean): void {
    const check = (): [] => (holds() && this.refuse(frame, node, reason), []);
    this.#lateChecks.push(() => frame.result.body.unshift(...this.unlessRefused(frame, node, check)));
  }

  /** The statements that `convert` gives. In speculative code, a `refused` statement takes their place and their findings. */
  unlessRefused(frame: Frame, node: ts.Node, convert: () => Statement[]): Statement[] {
    const before = this.findings.length;
    const statements = convert();
    if (!frame.isSpeculative || this.findings.length === before) return statements;
    const [first] = this.findings.splice(before);
    return [{ kind: 'refused', finding: this.deferred.push(first) - 1, at: this.at(node) }];
  }

  usesKey(key: string): boolean {
    return this.keys.has(key) || (this.usesAllKeys && !key.startsWith('#'));
  }

  /** Repeats `task` to a fixed point: until the kernel gains no key or class, and `task` no longer returns true. */
  whileGrowing(task: () => boolean | void): void {
    this.#growing.push(task);
  }

  /** Runs `task` once all keys and classes are known. */
  atTheEnd(task: () => void): void {
    this.#finishers.push(task);
  }

  /** Converts one node within the limits on size and nesting. */
  nested<T>(frame: Frame, node: ts.Node, convert: () => T): T {
    const tooDeep = ++this.#depth > MAX_NESTING && `This code nests more than ${MAX_NESTING} levels deep.`;
    const tooLong = ++this.#size > MAX_NODES && `This kernel has more than ${MAX_NODES} expressions and statements.`;
    const excess = tooDeep || tooLong;
    if (excess) {
      this.refuse(frame, node, 'too-large', excess);
      throw new LimitPassed(excess);
    }
    const result = convert();
    this.#depth--;
    return result;
  }

  addRoot(root: Root): number {
    const key = accessKey(root.access) + root.suffix + (root.through ?? '');
    return getOrAdd(this.#rootIds, key, () => this.roots.push(root) - 1);
  }

  addInput(input: Input): number {
    return getOrAdd(this.#inputIds, JSON.stringify({ ...input, name: undefined }), () => this.inputs.push(input) - 1);
  }

  /** Converts every function that is reached. Gives false if it stopped at a limit, or with `isTrial` at a finding. */
  drain(isTrial = false): boolean {
    try {
      const size = (): number => this.keys.size + this.classIds.size + this.pending.length + this.#growing.length;
      for (let done = 0, grows = true; grows;) {
        while (done < this.pending.length) this.pending[done++]();
        if (isTrial && this.findings.length > 0) return false;
        const before = size();
        grows = false;
        for (const task of this.#growing) if (task()) grows = true;
        grows ||= size() > before;
      }
      for (const task of [...this.#finishers, ...this.#lateChecks]) task();
      return true;
    } catch (error) {
      if (error instanceof LimitPassed) return false;
      throw error;
    }
  }
}
