/** The conditions that enclosing branches and earlier checks have settled. */
import { constant, op } from '../ir/build.js';
import type { Expr } from '../ir/nodes.js';
import type { Values } from './values.js';

/** An item may run on past a failed check, so `checked` spares another check and decides nothing else. */
type Fact = boolean | 'checked';

type Finding = readonly [number: number, fact: Fact];

export class Facts {
  private readonly facts = new Map<number, Fact>();
  private readonly stack: number[] = [];

  constructor(private readonly values: Values) {}

  about(condition: Expr): Fact | undefined {
    return this.facts.size > 0 ? this.facts.get(this.values.numberOf(condition)) : undefined;
  }

  /** What follows from the condition's value, as it is now. */
  implied(condition: Expr, holds: boolean): Finding[] {
    if (condition.kind === 'const') return [];
    const own: Finding = [this.values.numberOf(condition), holds];
    if (condition.kind !== 'op') return [own];
    const [a, b] = condition.args;
    if (condition.op === 'not') return [own, ...this.implied(a, !holds)];
    if (condition.op === (holds ? 'and' : 'or')) return [own, ...this.implied(a, holds), ...this.implied(b, holds)];
    if (!holds || (a.type !== 'i32' && a.type !== 'i64') || (condition.op !== 'lt' && condition.op !== 'gt'))
      return [own];
    // So `i++` under `i < n` cannot overflow.
    const [low, high] = condition.op === 'lt' ? [a, b] : [b, a];
    const steps = [op('addFits', low, constant(a.type, 1)), op('subFits', high, constant(a.type, 1))];
    return [own, ...steps.map((fits): Finding => [this.values.numberOf(fits), true])];
  }

  learn(findings: readonly Finding[]): void {
    for (const [number, fact] of findings) {
      if (this.facts.has(number)) continue;
      this.facts.set(number, fact);
      this.stack.push(number);
    }
  }

  /** Forgets afterwards what `body` has learnt. */
  scoped<T>(body: () => T): T {
    const depth = this.stack.length;
    const result = body();
    while (this.stack.length > depth) this.facts.delete(this.stack.pop()!);
    return result;
  }
}
