/** What sort of number each cell holds, judged by where it comes from. */
import type { InputKind } from '../../../../format/src/descriptor.js';
import type { ElementType } from '../../../../format/src/tree/nodes.js';
import { INTRINSICS } from '../../ir/intrinsics.js';
import { isFloat } from '../../ir/types.js';
import {
  isBitwise,
  isChoice,
  isLiteral,
  isPowerOfTwo,
  isRingOp,
  isRounding,
  type Cell,
  type FlatArray,
} from '../flat.js';
import { raise, type Graph } from './graph.js';
import { ALWAYS, NEVER, Origins, precisionOf } from './origins.js';

/** A mix of two sorts is the later one. Only a `fraction` is free to lose digits, whatever its use. */
export const Sort = {
  whole: 0,
  /** Whole unless it is NaN or huge: `Math.floor(x)`, `2 ** n`. */
  rounded: 1,
  /** Whole numbers and the likes of `Infinity`. */
  extended: 2,
  /** Quotients and roots of whole numbers, and their sums. */
  ratio: 3,
  /** Products of those. */
  scaled: 4,
  fraction: 5,
} as const;

/** The type that the source or the inputs fix for a cell, whatever it is made from. */
export function givenKind(cell: Cell, kinds: readonly InputKind[]): InputKind | undefined {
  if (cell.annotation) return cell.annotation;
  switch (cell.op) {
    case 'input':
      return kinds[cell.input!];
    case 'element':
      return elementOf(cell.array!, kinds);
    case 'intrinsic':
      return INTRINSICS[cell.intrinsic!][2];
    case 'call':
      return cell.boolean ? undefined : (cell.callee!.result.type as InputKind);
    case 'fround':
      return 'f32';
    default:
      return undefined;
  }
}

/** A typed array's element type at this call. */
export function elementOf({ elements, input }: FlatArray, kinds: readonly InputKind[]): ElementType {
  return elements.length === 1 ? elements[0] : (kinds[input!] as ElementType);
}

export function sortOfNumber(value: number): number {
  if (Number.isSafeInteger(value) && !Object.is(value, -0)) return Sort.whole;
  return Number.isFinite(value) && !Number.isInteger(value) ? Sort.fraction : Sort.extended;
}

export class Sorts {
  readonly origins: Origins;
  private readonly sorts: Uint8Array;

  /** The `doubles` are whole by their origin, but are to be computed as JavaScript does. */
  constructor(
    private readonly graph: Graph,
    private readonly kinds: readonly InputKind[],
    doubles: readonly Cell[] = [],
  ) {
    this.origins = new Origins(graph, (input, kind) => (kinds[input] === kind ? ALWAYS : NEVER));
    this.sorts = new Uint8Array(graph.order.length);
    for (const cell of doubles) raise(this.sorts, cell, Sort.extended);
    graph.forward((cell) => raise(this.sorts, cell, this.sortFromArguments(cell)));
  }

  of(cell: Cell): number {
    return this.sorts[cell.id];
  }

  /** A quotient that a rounding, a cut, an index or a comparison can take by integer division. */
  isQuotient(cell: Cell): boolean {
    const most = this.graph.program.options.precision === 'f64' ? Sort.whole : Sort.rounded;
    return cell.op === '/' && cell.args.every((arg) => this.of(arg) <= most);
  }

  /**
   * In `tile[i + size / 2]` only a whole quotient is of any use, so it is taken as one, with a check. That does
   * not hold for `step /= 2`, which may well end a loop with a fraction.
   */
  private asOperand(cell: Cell, user: Cell): number {
    const { graph } = this;
    const mustBeWhole =
      graph.indexes.has(user) && (isRingOp(user) || isChoice(user)) && graph.program.options.precision !== 'f64';
    const halvesAgain = graph.carried.has(user) && cell.id > (user.variable ?? user).id;
    return mustBeWhole && !halvesAgain && this.isQuotient(cell) ? Sort.whole : this.of(cell);
  }

  /** A rounded double stays one, with its NaN and its −0, unless it is part of an index. */
  private sortOfRounded(cell: Cell): number {
    const { graph, origins } = this;
    const staysDouble = precisionOf(graph.program) === 'default' && !origins.isSingle(cell) && !graph.indexes.has(cell);
    return staysDouble ? Sort.extended : Sort.rounded;
  }

  private sortFromArguments(cell: Cell): number {
    if (cell.boolean) return Sort.whole;
    const given = givenKind(cell, this.kinds);
    if (given) return isFloat(given) ? Sort.fraction : Sort.whole;
    if (isBitwise(cell)) return Sort.whole;
    const widest = cell.args.reduce<number>((most, arg) => Math.max(most, this.asOperand(arg, cell)), Sort.whole);
    if (isChoice(cell)) return widest;
    const [first, second] = cell.args;
    if (isRounding(cell)) {
      if (widest === Sort.whole || this.isQuotient(first)) return Sort.whole;
      return widest === Sort.extended ? widest : this.sortOfRounded(cell);
    }
    switch (cell.op) {
      case 'literal':
        return sortOfNumber(cell.value!);
      case 'builtin':
      case 'length':
      case 'index':
      case 'offset':
      case 'fromBoolean':
        return Sort.whole;
      case '+':
      case '-':
      case '%':
      case 'neg':
      case 'abs':
        return widest;
      case 'sqrt':
      case 'cbrt':
      case 'log2':
      case 'log10':
        // Their floors and their wholeness are facts about the integer.
        return widest === Sort.whole ? Sort.ratio : Sort.fraction;
      case 'sign':
        return widest <= Sort.rounded ? widest : this.sortOfRounded(cell);
      case '*':
        return widest === Sort.ratio ? Sort.scaled : widest;
      case '/': {
        const simple = this.of(second) === Sort.whole && widest === Sort.ratio;
        return simple || widest === Sort.whole || this.isQuotient(cell) ? Sort.ratio : Math.max(widest, Sort.scaled);
      }
      case '**': {
        const negative = second.op === 'neg' || (isLiteral(second) && second.value < 0);
        if (widest > Sort.rounded || negative) return Sort.fraction;
        return second.op === '-' && !(isLiteral(first) && isPowerOfTwo(first.value)) ? Sort.extended : Sort.rounded;
      }
      default:
        return Sort.fraction;
    }
  }
}
