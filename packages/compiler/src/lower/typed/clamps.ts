/**
 * In `Math.min(255, (x * gain) | 0)` it does no harm that a float32 past 2^24 has lost its units. So where a cut is
 * clamped or tested, the guard moves from the cut to the places where what is left of it is used.
 */
import { pushTo } from '../../../../format/src/maps.js';
import { op } from '../../ir/build.js';
import type { Expr } from '../../ir/nodes.js';
import { isFloat } from '../../ir/types.js';
import { isChoice, isLiteral, visitSteps, type Cell, type Step } from '../flat.js';
import type { Graph } from '../kinds/graph.js';
import { isSmallerThan, LOST_DIGITS, within, type Writer } from './writer.js';

const isOrdering = ({ op }: Cell): boolean => op === '<' || op === '<=' || op === '>' || op === '>=';

/** Within 32 bits, it keeps a large number large. */
const isCut = ({ op, args }: Cell): boolean =>
  op === '~' || ((op === '|' || op === '>>' || op === '>>>') && isLiteral(args[1]) && args[1].value === 0);

function operandsOf(step: Step): readonly Cell[] {
  switch (step.kind) {
    case 'define':
      return step.cell.op === 'merge' ? [] : step.cell.args;
    case 'assign':
      return [step.from];
    case 'load':
      return [step.index];
    case 'store':
      return [step.index, step.value];
    case 'atomic':
      return [step.index, ...step.operands];
    case 'log':
      return step.parts.filter((part) => typeof part !== 'string');
    case 'throw':
      return step.values;
    default:
      return [];
  }
}

type Use = readonly [step: Step, operand: Cell];

export class Clamps {
  /** By step: its operands that may be what is left of a cut, each with the test that the cut was exact. */
  private readonly guards = new Map<Step, (readonly [operand: Cell, wasExact: Expr])[]>();
  private steps?: Map<Cell, Step[]>;

  constructor(
    private readonly writer: Writer,
    private readonly graph: Graph,
    private readonly valueOf: (cell: Cell) => Expr,
  ) {}

  /** Writes one of the steps of `scope` by calling `write`, with the guards that move to it and from it. */
  write(step: Step, scope: readonly Step[], write: () => void): void {
    const { writer } = this;
    for (const [operand, wasExact] of this.guards.get(step) ?? []) {
      const value = this.valueOf(operand);
      const isSmall = isFloat(value.type) ? isSmallerThan(value, 2 ** 24) : within(value, [1 - 2 ** 24, 2 ** 24 - 1]);
      writer.check(op('or', isSmall, wasExact), LOST_DIGITS);
    }
    if (step.kind !== 'define' || !isCut(step.cell)) return write();
    writer.leniently((value, isExact) => {
      const uses = this.usesPastClamps(step.cell, scope);
      if (!uses) return isExact;
      const wasExact = writer.keep(isExact);
      for (const [user, operand] of uses) pushTo(this.guards, user, [operand, wasExact]);
      // Past 32 bits, the units that were lost decide the sign too.
      return op('or', isSmallerThan(value, 2 ** 31 - 2 ** 10), wasExact);
    }, write);
  }

  /** Gives nothing if there is no clamp, or if the value outlives the scope or the iteration. */
  private usesPastClamps(cut: Cell, scope: readonly Step[]): Use[] | undefined {
    const holders = new Set([cut]);
    const uses: Use[] = [];
    let isClamped = false;
    for (const holder of holders) {
      if (this.graph.carried.has(holder)) return undefined;
      for (const step of this.stepsThatUse(holder)) {
        const user = step.kind === 'define' || step.kind === 'assign' ? step.cell : undefined;
        if (user && (isChoice(user) || user.op === '~') && !user.annotation) holders.add(user);
        else if (!user || !isOrdering(user)) uses.push([step, holder]);
        isClamped ||= !!user && (isOrdering(user) || user.op === 'min' || user.op === 'max');
      }
    }
    const later = new Set<Step>();
    const position = scope.findIndex((step) => step.kind === 'define' && step.cell === cut);
    visitSteps(scope.slice(position + 1), (step) => later.add(step));
    return isClamped && uses.every(([step]) => later.has(step)) ? uses : undefined;
  }

  private stepsThatUse(cell: Cell): readonly Step[] {
    if (!this.steps) {
      const steps = (this.steps = new Map<Cell, Step[]>());
      visitSteps(this.graph.program.steps, (step) => {
        for (const operand of operandsOf(step)) pushTo(steps, operand, step);
      });
    }
    return this.steps.get(cell) ?? [];
  }
}
