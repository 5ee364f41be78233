/**
 * The kernel tree: a kernel's source with names resolved and types erased.
 *
 * Builds embed it and libraries publish it, so it is a stored format (see `DESCRIPTOR_VERSION`):
 * plain JSON, close to the source, and free of inferred kinds. Every node means what its
 * JavaScript means. `this` is gone: fields are inputs, and methods and getters are functions.
 */

export type ElementType = 'i8' | 'u8' | 'u8c' | 'i16' | 'u16' | 'i32' | 'u32' | 'f32' | 'f64';

/** A brand in the source that fixes a number's kind. Only the built-in library writes `i64`. */
export type Annotation = 'i32' | 'u32' | 'i64' | 'f32' | 'f64';

/** An index into `files`, a line from 1, and a column from 0 in UTF-16 units. */
export type Position = readonly [file: number, line: number, column: number];

export interface TreeOptions {
  unchecked?: boolean;
  fastMath?: boolean;
  precision?: 'f32' | 'f64';
  /** Only from version 1, where `Math.random()` gave a float32 at either precision. */
  drawsFloats?: true;
}

export interface TreeModule {
  files: string[];
  /** Every local and parameter. Shadowing names get separate entries. */
  variables: TreeVariable[];
  functions: TreeFunction[];
}

export interface KernelTree extends TreeModule {
  name: string;
  options: TreeOptions;
  inputs: Input[];
  /** The index of `run()` in `functions`. */
  entry: number;
}

/** Free functions compiled on their own: the built-in library. */
export interface LibraryTree extends TreeModule {
  exports: Record<string, number>;
}

export interface TreeVariable {
  name: string;
  /** On an array or tuple, it applies to the elements. */
  annotation?: Annotation;
}

export interface TreeFunction {
  name: string;
  parameters: Binding[];
  /** `var` declarations, which exist from the function's start. Their initialisers are assignments. */
  hoisted?: number[];
  returns?: Annotation;
  /** Nested function declarations come first in their block, as `declare` statements. */
  body: Statement[];
  at: Position;
}

/** One number, boolean or flat array that the host supplies at each call. */
export type Input = InputShape & {
  /** As a person would say it: `a`, `settings.bias`, `bodies[].x`. */
  name: string;
  /** Which of the values that the descriptor's `read` returns holds it. */
  root: number;
  /** Properties to follow from that value, for nested settings. */
  path?: string[];
};

export type InputShape =
  /** `initial` is the declaration's literal value, if any: only a hint at the likeliest kind. */
  | { shape: 'number'; annotation?: Annotation; initial?: number }
  | { shape: 'boolean' }
  /** A typed array of one of these types. `buffer` is Node's `Buffer`, some of whose methods are its own. */
  | { shape: 'array'; elements: ElementType[]; buffer?: true }
  /** A field made by `localArray`, or with `rows` an array of those, end to end. */
  | { shape: 'local'; elements: ElementType[]; rows?: true }
  /** A `number[]`, or with `key` that property of each record in an array, after those `within`. */
  | { shape: 'list'; key?: string; within?: string[]; annotation?: Annotation; boolean?: true }
  /** The rows of an array of arrays, end to end. Without `elements` they are `number[]`. */
  | { shape: 'rows'; elements?: ElementType[]; buffer?: true }
  /** An `Int32Array` with the start and the length of each row of the input `rows`. */
  | { shape: 'rowBounds'; rows: number }
  /** For each record, after the properties `within`: a number that only the same object has. */
  | { shape: 'identities'; elements: ElementType[]; within: string[] }
  /** No kernel gets it. It names a value of the host's for the checks at the call. */
  | { shape: 'object'; elements?: undefined };

export type UnaryOperator = '-' | '+' | '!' | '~';
export type ArithmeticOperator = '+' | '-' | '*' | '/' | '%' | '**';
export type BitOperator = '&' | '|' | '^' | '<<' | '>>' | '>>>';
/** `==` and `!=` are written as their strict forms. */
export type ComparisonOperator = '<' | '<=' | '>' | '>=' | '===' | '!==';
export type BinaryOperator = ArithmeticOperator | BitOperator | ComparisonOperator;
export type LogicalOperator = '&&' | '||' | '??';

/** JSON has no spelling for the last four. */
export type TreeNumber = number | 'NaN' | 'Infinity' | '-Infinity' | '-0';

export type Spread = { kind: 'spread'; value: Expression };

export type Expression =
  /** Also enum members, `Math.PI` and other constants. */
  | { kind: 'number'; value: TreeNumber }
  | { kind: 'boolean'; value: boolean }
  | { kind: 'undefined' }
  | { kind: 'variable'; id: number; at: Position }
  | { kind: 'input'; id: number; at: Position }
  /** An array of flat records: a `list` input for each property. */
  | { kind: 'records'; name: string; columns: Record<string, number> }
  | { kind: 'rows'; name: string; data: number; bounds: number }
  /** An array of numbers that provably never changes. `values` are as the array holds them. */
  | { kind: 'table'; name: string; values: TreeNumber[]; element?: ElementType }
  /** A function as a value. It sees the variables of the functions that enclose it. */
  | { kind: 'function'; id: number }
  | { kind: 'unary'; operator: UnaryOperator; operand: Expression; at: Position }
  | { kind: 'binary'; operator: BinaryOperator; left: Expression; right: Expression; at: Position }
  | { kind: 'logical'; operator: LogicalOperator; left: Expression; right: Expression; at: Position }
  | { kind: 'conditional'; test: Expression; then: Expression; else: Expression; at: Position }
  | { kind: 'sequence'; items: Expression[] }
  | {
      kind: 'assign';
      /** Set for a compound assignment. */
      operator?: ArithmeticOperator | BitOperator | LogicalOperator;
      target: Pattern;
      value: Expression;
      at: Position;
    }
  | { kind: 'update'; operator: '+' | '-'; prefix: boolean; target: Place; at: Position }
  /** A property, including `length`. */
  | { kind: 'member'; object: Expression; key: string; at: Position }
  | { kind: 'index'; object: Expression; index: Expression; at: Position }
  /** `host` marks the kernel's view of a host object (settings, a constant), which it may not change. `input` names that. */
  | { kind: 'object'; fields: (Field | Spread)[]; host?: true; input?: number; at: Position }
  | { kind: 'array'; items: (Expression | Spread)[]; host?: true; at: Position }
  /** `new Float32Array(x)` with a length or an array. Without `element`, `new Array(length)`. */
  | { kind: 'allocate'; element?: ElementType; from: Expression; at: Position }
  | { kind: 'call'; callee: Expression; args: (Expression | Spread)[]; at: Position }
  /** See `builtins.ts`. The receiver of an array method is the first argument. */
  | { kind: 'builtin'; name: string; args: (Expression | Spread)[]; at: Position }
  /** `x as f32`. Other assertions are erased. */
  | { kind: 'annotate'; annotation: Annotation; value: Expression; at: Position }
  /** `console.log`, or `console.assert` with `unless`. The parts join with nothing between them. */
  | { kind: 'log'; unless?: Expression; parts: (string | Expression)[]; at: Position };

export interface Field {
  kind: 'field';
  key: string;
  value: Expression;
  annotation?: Annotation;
  /** Where it is undefined, the host's object lacks it. */
  optional?: true;
}

/** An `input` is here only so that lowering can refuse the write. */
export type Place = Extract<Expression, { kind: 'variable' | 'input' | 'member' | 'index' }>;

export type Pattern =
  | Place
  /** `null` is a hole. */
  | { kind: 'arrayPattern'; items: (Binding | null)[]; at: Position }
  | { kind: 'objectPattern'; fields: (Binding & { key: string })[]; at: Position };

export interface Binding {
  target: Pattern;
  default?: Expression;
  /** A last parameter or array element, which takes all that are left. */
  rest?: true;
}

/** `labels` are the source's; a `break` or `continue` without one means the innermost. */
export type Statement =
  | { kind: 'expression'; value: Expression; at: Position }
  /** `let` or `const`. */
  | { kind: 'declare'; target: Pattern; value?: Expression; at: Position }
  | { kind: 'block'; body: Statement[]; labels?: string[] }
  | { kind: 'if'; test: Expression; then: Statement[]; else?: Statement[]; at: Position }
  /** `for`, `while`, and with `testLast`, `do…while`. A `for` loop's initialiser precedes it in a block. */
  | {
      kind: 'loop';
      test?: Expression;
      update?: Expression;
      testLast?: true;
      body: Statement[];
      labels?: string[];
      at: Position;
    }
  /** `declares` is false where the target is an existing place, as with `var`. */
  | {
      kind: 'forOf';
      target: Pattern;
      declares: boolean;
      source: Expression;
      body: Statement[];
      labels?: string[];
      at: Position;
    }
  /** The case without a `test` is `default`. */
  | {
      kind: 'switch';
      value: Expression;
      cases: { test?: Expression; body: Statement[] }[];
      labels?: string[];
      at: Position;
    }
  | { kind: 'break' | 'continue'; label?: string; at: Position }
  | { kind: 'return'; value?: Expression; at: Position }
  | { kind: 'debugger'; at: Position };
