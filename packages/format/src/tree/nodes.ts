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
  recursionDepth?: number;
  listLength?: number;
  precision?: 'f32' | 'f64';
  /** Only from version 1, where `Math.random()` gave a float32 at either precision. */
  drawsFloats?: true;
  /** Also from version 1: a float32 becomes an integer as it is, even past 2^24. */
  cutsRoundedFloats?: true;
}

export interface TreeModule {
  files: string[];
  /** Every local and parameter. Shadowing names get separate entries. */
  variables: TreeVariable[];
  functions: TreeFunction[];
  classes?: TreeClass[];
  /** It holds the functions that one call found, of which some may be absent. */
  isLinked?: true;
  /** The functions that do BigInt's work, by name. A BigInt is an object with the key `$bigint`. */
  bigints?: Record<string, number>;
}

/** How a call recognises a class's objects: the name of its stamp, or the root that holds its prototype. */
export type ClassMark = string | number;

/** A class whose objects the kernel makes or reads. Such an object has the key `classKey(id)`. */
export interface TreeClass {
  name: string;
  /** The name of its stamp, which also identifies it across trees. */
  mark: string;
  /** A package's class has no stamp. This root holds its prototype, if the host's objects may be of it. */
  prototype?: number;
  ancestors: number[];
  /** The kernel constructs it. */
  isMade?: true;
  /** Inherited ones too, for the keys that the kernel names. Each function takes the object first. */
  members: Record<string, Partial<Record<MemberRole, { id: number; stamp?: string }>>>;
}

export type MemberRole = 'method' | 'get' | 'set';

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
  /** It stands for code that ran once, as a package loaded. What it makes may keep nothing from call to call. */
  runsOnce?: true;
  /**
   * What it makes is a variable of the package's module, of which each item gets its own. With `shared`, code outside
   * the tree may have changed it, so its first values do not count.
   */
  scratch?: 'own' | 'shared';
  /** It is the compiler's own, so its faults are its caller's. */
  isBuiltIn?: true;
  /** The variable for `arguments`. */
  arguments?: number;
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
  /** A number of the runtime's own that differs at each call, so that it is never worth compiling in. */
  isChanging?: true;
};

/**
 * Leads from one table of the host's values to the next: to a property of each, or with 0 to the elements of each.
 * `follow` keeps each value that is present once, and adds those that its paths lead to from there.
 */
export type Step = string | 0 | { follow: Step[][] };

/** The table that an input is made from: the array's elements, or with `single` the value alone, and then the steps. */
export interface Tabled {
  within?: Step[];
  single?: true;
}

export interface ArrayTraits {
  /** It is Node's `Buffer`, some of whose methods are its own. */
  buffer?: true;
  /** It may also be a `number[]`, which then has the kind `f64`. */
  orList?: true;
  encoded?: EncodedArray;
}

/** Engines see only its bits: a `u16` for each float16, and two `u32` for each BigInt. */
export type EncodedArray = 'Float16Array' | 'BigInt64Array' | 'BigUint64Array';

/** What a `derived` input holds for each value of its table. */
export type Derivation =
  /** A number that only the same object has. The kernel stores a negative one with an object that it made. */
  | { gives: 'identity' }
  /** With a negative identity: the item and the pass that made the object. */
  | { gives: 'maker' }
  /** Three words: a BigInt's high and low one, and `BIGINT_FLAGS`. */
  | { gives: 'bigint' }
  /** Where its elements or its characters start among all, and their count. */
  | { gives: 'bounds' }
  /** Its UTF-16 units, end to end with the others'. */
  | { gives: 'text' }
  | { gives: 'presence'; key: string }
  /** Its id in the tree, or −1 if it is absent. Linking adds the `ids`, and the root that holds a `FunctionFinder` for them. */
  | { gives: 'function'; linked?: { ids: number[]; finder: number } }
  /** `prototype` is the root that holds the class's, where the kernel makes such objects. */
  | { gives: 'instance'; of: ClassMark; prototype?: number }
  /** Its place in another table, or −1 if it is absent. */
  | { gives: 'reference'; table: Step[] };

export type InputShape =
  /** `initial` is the declaration's literal value, if any: only a hint at the likeliest kind. */
  | { shape: 'number'; annotation?: Annotation; initial?: number }
  | { shape: 'boolean' }
  /** A typed array of one of these types. */
  | ({ shape: 'array'; elements: ElementType[] } & ArrayTraits)
  /** A field made by `localArray`, or with `rows` an array of those, end to end. */
  | { shape: 'local'; elements: ElementType[]; rows?: true }
  /** A `number[]`, or with `key` that property of each record in a table. An `optional` one may be absent. */
  | ({ shape: 'list'; key?: string; annotation?: Annotation; boolean?: true; optional?: true } & Tabled)
  /** The arrays of a table, end to end. Without `elements` they are `number[]` or `boolean[]`. */
  | ({ shape: 'rows'; elements?: ElementType[]; boolean?: true } & ArrayTraits & Tabled)
  /** An `Int32Array` with the start and the length of each row of the input `rows`. */
  | { shape: 'rowBounds'; rows: number }
  | ({ shape: 'derived'; elements: ElementType[] } & Tabled & Derivation)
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

/** Text, or a value to join with it. `format` is a method of numbers and its argument, as in `x.toFixed(2)`. */
export type Piece<Value = Expression> = string | { value: Value; format?: [method: string, digits?: number] };

export type Expression =
  /** Also enum members, `Math.PI` and other constants. */
  | { kind: 'number'; value: TreeNumber }
  | { kind: 'boolean'; value: boolean }
  | { kind: 'undefined' }
  /** A string: a constant, or the units that an input holds. */
  | { kind: 'text'; value: string | number }
  /** The function, or the list of them, that an input holds. Linking puts that in its place. */
  | { kind: 'linked'; input: number; at: Position }
  /** Text that is joined for an argument, and is never empty. Only a `throw` can use it. */
  | { kind: 'message'; pieces: Piece[] }
  | { kind: 'typeof'; operand: Expression; tellsNull?: true; at: Position }
  | { kind: 'instanceof'; operand: Expression; class: number; at: Position }
  | { kind: 'variable'; id: number; at: Position }
  | { kind: 'input'; id: number; at: Position }
  /** An array of records, arrays or strings, as inputs. See `columns.ts`. */
  | { kind: 'records'; name: string; columns: Record<string, number> }
  | { kind: 'rows'; name: string; data: number; bounds: number }
  /** An array of numbers that provably never changes. `values` are as the array holds them. */
  | { kind: 'table'; name: string; values: TreeNumber[]; element?: ElementType }
  /** A function as a value. It sees the variables of the functions that enclose it. */
  | { kind: 'function'; id: number }
  | { kind: 'unary'; operator: UnaryOperator; operand: Expression; at: Position }
  /**
   * With `tellsNull`, the types allow `null` on one side and `undefined` on the other, which a tree cannot tell apart.
   * It is 'undefined' if that is what one side says.
   */
  | {
      kind: 'binary';
      operator: BinaryOperator;
      left: Expression;
      right: Expression;
      tellsNull?: true | 'undefined';
      at: Position;
    }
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
  /** `keys` are the strings that the index may be, where its type lists them. */
  | { kind: 'index'; object: Expression; index: Expression; keys?: string[]; at: Position }
  /** `host` marks the kernel's view of a host object (settings, a constant), which it may not change. `input` and `identity` name that. */
  | { kind: 'object'; fields: (Field | Spread)[]; host?: true; input?: number; identity?: number; at: Position }
  | { kind: 'array'; items: (Expression | Spread)[]; host?: true; at: Position }
  /** `new Float32Array(x)` with a length or an array. Without `element`, `new Array(length)`. */
  | { kind: 'allocate'; element?: ElementType; encoded?: EncodedArray; from: Expression; at: Position }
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
  | {
      kind: 'throw';
      maker?: { root: number; isNew: boolean };
      args: Piece[][];
      at: Position;
    }
  /** Code that could not be converted, which only matters if it is reached. */
  | { kind: 'refused'; finding: number; at: Position }
  | { kind: 'debugger'; at: Position };
