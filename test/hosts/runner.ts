/** As much of Vitest as `cases.test.ts` uses, for runtimes in which Vitest does not run. Its matchers are the real ones. */
import { GLOBAL_EXPECT, JestAsymmetricMatchers, JestChaiExpect, JestExtend } from '@vitest/expect';
import * as chai from 'chai';

type Body = (...args: never[]) => unknown;
type Declare = (name: string, body: Body) => void;

export interface Results {
  /** By the outermost `describe`. */
  passed: Record<string, number>;
  failures: string[];
}

for (const plugin of [JestExtend, JestChaiExpect, JestAsymmetricMatchers]) chai.use(plugin);
export const { expect } = chai;
Object.assign(globalThis, { [GLOBAL_EXPECT]: expect });

const steps: { path: string[]; body: Body }[] = [];
const path: string[] = [];

function withVariants(declare: Declare) {
  const each = (rows: unknown[]) => (name: string, body: (...args: unknown[]) => unknown) => {
    for (const row of rows.map((each) => (Array.isArray(each) ? each : [each])))
      declare(name.replace('%s', row[0]), () => body(...row));
  };
  return Object.assign(declare, { each, runIf: (condition: unknown) => (condition ? declare : () => {}) });
}

export const describe = withVariants((name, body) => {
  path.push(name);
  body();
  path.pop();
});
export const test = withVariants((name, body) => void steps.push({ path: [...path, name], body }));
export const beforeAll = (body: Body) => test('beforeAll', body);

export async function runSuites(names: readonly string[]): Promise<Results> {
  const results: Results = { passed: {}, failures: [] };
  for (const { path, body } of steps.filter((step) => names.includes(step.path[0]))) {
    try {
      await body();
      results.passed[path[0]] = (results.passed[path[0]] ?? 0) + 1;
    } catch (error) {
      results.failures.push(`${path.join(' > ')}: ${String(error).slice(0, 600)}`);
    }
  }
  return results;
}
