/** Every diagnostic: its stable code, what went wrong, and what to write instead. Codes are never reused. */
import { ARRAY_METHODS } from '../../../format/src/tree/builtins.js';
import type { ProblemReason } from '../lower/problems.js';

export interface CatalogueEntry {
  readonly code: string;
  message(subject: string): string;
  /** What to write instead. Where that depends on the case, it is chosen by the message's subject. */
  readonly fix: string | ((subject: string) => string);
  /** The kernel is still converted. */
  readonly advisory?: true;
}

const SYNTAX = {
  'syntax-error': {
    code: 'RW100',
    message: (sentence) => sentence,
    fix: 'Correct the syntax. Until then, no kernel in this file is compiled.',
  },
  'unsupported-syntax': {
    code: 'RW101',
    message: (what) => `A kernel cannot use ${what}.`,
    fix: 'Write it with numbers, booleans, arrays, plain objects, loops and functions.',
  },
  string: {
    code: 'RW102',
    message: (what) => `A kernel can only read and compare strings, so it cannot ${what}.`,
    fix: 'Read it with length, an index or charCodeAt, and write numbers to an array. Only console.log, console.assert and throw join text.',
  },
  exception: {
    code: 'RW103',
    message: () => 'A `throw` ends the whole call, so a kernel cannot use `try`.',
    fix: 'Test the condition, write a status to an array and return. To catch an error, put `try` around execute().',
  },
  asynchronous: {
    code: 'RW104',
    message: (what) => `An item runs to its end without pausing, so a kernel cannot use ${what}.`,
    fix: 'Await the data before execute(), and put it in a field.',
  },
  'foreign-call': {
    code: 'RW105',
    message: (name) => `\`${name}\` has no source that can be compiled into the kernel.`,
    fix: 'Call it before execute() and put the result in a field, or write it as a function in your project.',
  },
  'unknown-name': {
    code: 'RW111',
    message: (name) => `Nothing is named \`${name}\` here.`,
    fix: 'Correct its spelling, or declare or import it. For a field, write `this.` before it.',
  },
  'array-method': {
    code: 'RW106',
    message: (name) => `A kernel cannot call the method \`${name}\`.`,
    fix: `Write a loop over an array of fixed length. Arrays have ${ARRAY_METHODS.join(', ')}.`,
  },
  construction: {
    code: 'RW107',
    message: (name) => `A kernel cannot construct \`${name}\`.`,
    fix: 'Use an object literal such as { x, y }, a typed array with a length, or a class of yours.',
  },
  'escaping-this': {
    code: 'RW108',
    message: (what) => `${what} cannot be used as a value here.`,
    fix: 'Read the members that you need by name. To pass a method, wrap it: (x) => this.f(x).',
  },
  'null-or-undefined': {
    code: 'RW109',
    message: () => 'This tells `null` from `undefined`, and a kernel has one absent value for both.',
    fix: 'Use only one of the two, give the value a type, or test with `== null` or `??`.',
  },
} as const satisfies Record<string, CatalogueEntry>;

const INPUTS = {
  'unsupported-input': {
    code: 'RW201',
    message: (what) => `A kernel cannot read ${what}.`,
    fix: 'Use numbers, booleans, strings and typed arrays, in arrays and objects of any depth. Copy a Map or a Set into an array before execute().',
  },
  'untyped-input': {
    code: 'RW202',
    message: (name) => `The type of \`${name}\` is not known.`,
    fix: 'Give it an initial value, a type, or in JavaScript a comment such as /** @type {Float32Array} */.',
  },
  'unreachable-input': {
    code: 'RW203',
    message: (name) => `\`${name}\` is out of the kernel class's reach, so its value cannot be read at the call.`,
    fix: 'Export it from its module, give it a name that nothing shadows, or copy it into a field.',
  },
  'changing-function': {
    code: 'RW204',
    message: (name) => `Which function \`${name}\` holds is not known at build time.`,
    fix: 'Make it a method or a const function, or hold it in a field that the constructor sets.',
  },
  'compiled-base': {
    code: 'RW205',
    message: (name) =>
      `\`${name}\` comes from a compiled class whose source is not here, so it cannot be combined with this class.`,
    fix: 'Change only data fields in a subclass of a published kernel, or write the whole kernel in your project.',
  },
  'bad-options': {
    code: 'RW206',
    message: (sentence) => sentence,
    fix: "Write literal values: static options = { unchecked: true, fastMath: true, precision: 'f64' } as const.",
  },
  'unknown-base': {
    code: 'RW207',
    message: (name) => `This class looks like a kernel, but the build cannot tell what \`${name}\` is.`,
    fix: "Import the base class by a relative path or through tsconfig.json's `paths`, and give a mixin's parameter a type.",
  },
} as const satisfies Record<string, CatalogueEntry>;

/** The first that fits the message. */
const FIXES_FOR_SIZE: readonly (readonly [RegExp, string])[] = [
  [/numbers only/, 'Make it with its elements, as in Array.from({ length: rows }, () => new Float64Array(columns)).'],
  [/anything but numbers|private table/, 'Use one flat typed array, and index it as table[row * columns + column].'],
  [/array/, 'Make the array a field with a part for each item, and take that part with subarray.'],
  [/error/, 'Name fewer numbers in the message.'],
];

const PROBLEMS = {
  recursion: {
    code: 'RW301',
    message: (what) => `A function that calls itself cannot ${what}.`,
    fix: 'Make the array or the object before the first call and pass it down, or write a loop with a private array for a stack.',
  },
  'dynamic-allocation': {
    code: 'RW302',
    message: () =>
      "This array's length depends on the item or on data, but private memory is laid out before the kernel runs.",
    fix: 'To read a part of a typed array, use subarray in place of slice. Otherwise give it the largest length that it needs, as a constant or a number field.',
  },
  'writes-host': {
    code: 'RW303',
    message: (name) => `A kernel cannot assign to \`${name}\`: all items share it, and run at the same time.`,
    fix: 'Use a local variable. For a result, write to an array; for a total, add to an element, as in this.total[0] += x.',
  },
  'unknown-callee': {
    code: 'RW304',
    message: () => 'The function to call here is not known at build time.',
    fix: 'Choose with `if` or `switch`, and call each function by its name.',
  },
  'not-a-number': {
    code: 'RW305',
    message: (what) => `A number is needed here, but this is ${what}.`,
    fix: 'Give the variable a first value, return a value on every path, or take an element or a property.',
  },
  'mixed-values': {
    code: 'RW306',
    message: (what) => `One variable or result holds different sorts of value: ${what}.`,
    fix: 'Use one variable for each, or a number such as -1 to stand for "none".',
  },
  'unknown-property': {
    code: 'RW307',
    message: (key) => `This value has no property or element \`${key}\` that a kernel can use.`,
    fix: 'Correct its spelling, give an object all its properties where it is made, or read the value before execute() and put it in a field.',
  },
  'growing-array': {
    code: 'RW308',
    message: (sentence) => sentence,
    fix: 'Push to a const that starts as an array literal. Or make the array with the largest length that it needs, as in new Array(16).fill(0), and keep a count.',
  },
  'bad-argument': {
    code: 'RW310',
    message: (sentence) => sentence,
    fix: 'Pass the arguments that the message names, or else those that its declaration asks for.',
  },
  'too-large': {
    code: 'RW311',
    message: (sentence) => sentence,
    fix: (sentence) =>
      FIXES_FOR_SIZE.find(([pattern]) => pattern.test(sentence))?.[1] ??
      'Split the kernel or the expression, or turn repeated code into a loop.',
  },
  'not-an-array': {
    code: 'RW312',
    message: (what) => `Only an array can take a computed index, and this is ${what}.`,
    fix: "Name the property, as in p.x, give the key a type such as 'x' | 'y', or keep the values in an array.",
  },
  'replaces-record': {
    code: 'RW313',
    message: (name) => `A kernel cannot put this value in the place of \`${name}\`, which is the host's.`,
    fix: 'Assign to its properties or elements, one at a time. In place of a string use an enum, and to mark an object as absent a boolean.',
  },
  'shared-write': {
    code: 'RW401',
    message: (conflict) =>
      `${conflict}. So 'auto' and 'js' will run the items in order, on one thread, and 'gpu' and 'wasm' will reject with \`race\`.`,
    fix: 'Give each item its own element, or read from one array and write to another. Make a scratch array inside run().',
    advisory: true,
  },
} as const satisfies Record<Exclude<ProblemReason, keyof typeof SYNTAX | 'refused'>, CatalogueEntry>;

const INTERNAL = {
  internal: {
    code: 'RW901',
    message: (cause) => `The compiler failed on this kernel: ${cause}`,
    fix: "This is a bug in runwide. Please report it with the kernel's source.",
  },
} as const satisfies Record<string, CatalogueEntry>;

const ENTRIES = { ...SYNTAX, ...INPUTS, ...PROBLEMS, ...INTERNAL };

export type Reason = keyof typeof ENTRIES;

export const CATALOGUE: Readonly<Record<Reason, CatalogueEntry>> = ENTRIES;
