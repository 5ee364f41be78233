/** What a name or a chain of properties stands for, where the build can tell. */
import type { Annotation, ElementType, Expression, TreeFunction } from '../../../../format/src/tree/nodes.js';
import type { Reason } from '../../diagnostics/catalogue.js';
import type { Assumption } from './assumptions.js';
import type { KernelClass } from '../source/classes.js';
import type { Checked } from '../source/programs.js';
import type { FunctionNode } from '../source/syntax.js';
import type { ts } from '../source/typescript.js';

export type Constant = number | bigint | boolean | string | undefined;

/** The source expression that gives a host value: the kernel instance or a variable, then some properties. */
export interface Origin {
  /** `kernel` is the object that the descriptor's `read` gets, and `this` the one that an arrow function sees. */
  readonly head: 'kernel' | 'this' | ts.Identifier;
  readonly keys: readonly string[];
  /** The class in whose body a `#private` key can be read. */
  readonly privateTo?: ts.ClassLikeDeclaration;
}

/** A value that is read at each call. */
export interface Host {
  readonly kind: 'host';
  readonly name: string;
  readonly origin: Origin;
  /** Properties of nested settings, after the origin. */
  readonly path: readonly string[];
  readonly type: ts.Type;
  /** It, or an object on the way to it, may be `undefined` or `null`. */
  readonly optional: boolean;
  /** The expressions that the source is seen to give it. */
  readonly sources: readonly ts.Expression[];
  readonly declaration?: ts.Declaration;
  /** It always holds what `sources[0]` made. */
  readonly fixed: boolean;
}

export interface KnownConstant {
  readonly kind: 'constant';
  readonly value: Constant;
  readonly annotation?: Annotation;
}

export interface KnownFunction {
  /** A getter is called where it is named. */
  readonly kind: 'function' | 'getter';
  readonly node: FunctionNode;
  readonly name: string;
  /** What `this` is when it is called where it is named. */
  readonly self?: Meaning;
  /** It keeps `self` when it is passed on. */
  readonly bound?: boolean;
  /** Its `this` is an object that the kernel made, which comes as the first argument. */
  readonly takesInstance?: boolean;
}

export interface Table {
  readonly kind: 'table';
  readonly name: string;
  readonly values: readonly number[];
  readonly element?: ElementType;
  /** Only its type says that it is constant. */
  readonly mayChange: boolean;
}

/** A module, namespace, enum or class, whose members are found by name. */
export interface Container {
  readonly kind: 'container';
  readonly name: string;
  readonly symbol: ts.Symbol;
  readonly origin: Origin;
}

export interface Refusal {
  readonly kind: 'refusal';
  readonly reason: Reason;
  readonly subject: string;
}

export type Meaning =
  | { readonly kind: 'kernel' }
  | KnownConstant
  /** Something that the language or runwide provides: `Math`, `Math.sin`, `getGlobalId`, `intrinsic.fma`. */
  | { readonly kind: 'global'; readonly name: string }
  | Host
  | KnownFunction
  /** A function or a scratch variable that a package makes as it loads. The kernel makes it again from `node`. */
  | ({ readonly kind: 'made'; readonly name: string; readonly node: ts.Expression } & Pick<TreeFunction, 'scratch'>)
  | Table
  | Container
  | Refusal;

export const KERNEL: Meaning = { kind: 'kernel' };

export function refusal(reason: Reason, subject: string): Refusal {
  return { kind: 'refusal', reason, subject };
}

/** What stays the same while one kernel, or the built-in library, is converted. */
export interface World extends Checked {
  readonly kernel?: KernelClass;
  /** Where the source that reads the host's values will stand. The built-in library has no host. */
  readonly home?: ts.Node;
  /** The meanings of variables outside the kernel. An entry is `undefined` while it is being worked out. */
  readonly outerVariables: Map<ts.Declaration, readonly [Meaning | undefined, Assumption[]] | undefined>;
  /** The modules of the packages that the project imports, by specifier. */
  readonly packages: Map<string, ts.Symbol>;
  /** By the declaration of a package's class: its JavaScript, if the project can import it. */
  readonly packageClasses: Map<ts.Node, ts.ClassLikeDeclaration | undefined>;
  /** What has been compiled in, and could still be changed. */
  readonly assumptions: Assumption[];
  /** The instance fields whose initial function the kernel was compiled with. */
  readonly functionFields: Set<ts.Declaration>;
  /** The host values whose written type names something that the program lacks. */
  readonly unresolvedTypes: Set<string>;
}

export function createWorld(checked: Checked, kernel?: KernelClass, home: ts.Node | undefined = kernel?.node): World {
  return {
    ...checked,
    kernel,
    home,
    outerVariables: new Map(),
    packages: new Map(),
    packageClasses: new Map(),
    assumptions: [],
    functionFields: new Set(),
    unresolvedTypes: new Set(),
  };
}

/** Where an expression stands. */
export interface Scope {
  readonly world: World;
  /** The outermost function or field being converted. What it declares is local; all else is the host's. */
  readonly owner?: ts.Node;
  readonly self?: Meaning;
  /** The parameters that were given `this`. */
  readonly kernelParameters?: readonly ts.Node[];
  /** The locals that are only other names for something known. */
  readonly localAliases?: Map<ts.Node, Meaning | undefined>;
  /** Nodes that already have their value. */
  readonly known?: ReadonlyMap<ts.Node, Expression>;
}
