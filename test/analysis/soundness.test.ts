import { expect, test } from 'vitest';
import { toSteps } from '../../packages/compiler/src/analysis/bounds/host.js';
import { footprintFormulas } from '../../packages/compiler/src/analysis/footprint-formulas.js';
import { Plan } from '../../packages/compiler/src/analysis/plan.js';
import { PREDICATES, Proofs, type Subject } from '../../packages/compiler/src/analysis/proofs.js';
import type { Block } from '../../packages/compiler/src/ir/nodes.js';
import { printBlock } from '../../packages/compiler/src/ir/print.js';
import { validate } from '../../packages/compiler/src/ir/validate.js';
import { footprintsAt } from '../../packages/format/src/footprint.js';
import { evaluateFormulas, type InputValue, type Launch } from '../../packages/format/src/formula.js';
import { Dice } from '../support/dice.js';
import { ARRAYS, randomIndexing, SCALARS } from './random-indexing.js';
import { STOP, trace } from './trace.js';

const PROGRAMS = Number(process.env.RUNWIDE_TEST_PROGRAMS ?? 150);
const DISPATCHES = 6;

function randomDispatch(dice: Dice): [InputValue[], Launch] {
  const scalar = () =>
    dice.chance(0.85) ? dice.below(7) : dice.pick([-1, -3, 2 ** 31 - 1, -(2 ** 31), 2 ** 30, 46341]);
  const start = [dice.pick([0, 0, 0, 2, 2 ** 30, 2 ** 31 - 8]), dice.pick([0, 0, 1]), 0] as const;
  const end = [start[0] + 1 + dice.below(5), start[1] + 1 + dice.below(3), 1] as const;
  const size = [end[0] + dice.pick([0, 0, 2]), end[1], 1] as const;
  const arrays = ARRAYS.map(() => ({ length: dice.pick([dice.below(12), dice.below(40), end[0], 2 ** 31 - 1]) }));
  const localSize = [1 + dice.below(4), 1 + dice.below(2), 1] as const;
  return [
    [...Array.from({ length: SCALARS }, scalar), ...arrays],
    { size, localSize, start, end, passes: 1 + dice.below(2) },
  ];
}

function forEachDispatch<T>(
  prepare: (body: Block) => T,
  check: (prepared: T, values: InputValue[], launch: Launch) => void,
) {
  for (let seed = 1; seed <= PROGRAMS; seed++) {
    const body = randomIndexing(seed);
    const dice = new Dice(-seed);
    let dispatch;
    try {
      const prepared = prepare(body);
      for (let i = 0; i < DISPATCHES; i++) check(prepared, ...(dispatch = randomDispatch(dice)));
    } catch (error) {
      (error as Error).message += `\nSeed ${seed}, ${JSON.stringify(dispatch)}\n${printBlock(body)}`;
      throw error;
    }
  }
}

const kernelOf = (body: Block) => ({ name: 'Random', options: {}, body });

test('what is proven holds in every item, even after a failed check', () => {
  let confirmed = 0;
  forEachDispatch(
    (body) => new Proofs(kernelOf(body)),
    ({ body, obligations, unsigned }, values, launch) => {
      const { steps, indexOf } = toSteps([...obligations.values(), ...unsigned.values()].map(({ holds }) => holds));
      const results = evaluateFormulas(steps, values, launch);
      function confirm(subject: Subject, holds: boolean, among = obligations) {
        const obligation = among.get(subject);
        if (!obligation || results[indexOf(obligation.holds)] === 0) return;
        if (!holds) throw new Error(`Wrongly proven: ${JSON.stringify(subject).slice(0, 600)}`);
        confirmed++;
      }
      const fits = (value: number) => (value | 0) === value;
      trace(body, values, launch, {
        access: (node, _, inside) => confirm(node, inside),
        check: confirm,
        assignment: (variable, value) => confirm(variable, fits(value)),
        operation(node, operands, result) {
          const wide = node.type === 'i64' ? [...operands, result] : operands;
          confirm(node, PREDICATES.has(node.op) ? result === 1 : wide.every(fits));
          confirm(
            node,
            (node.op === 'rem' ? operands : wide).every((value) => value >>> 0 === value),
            unsigned,
          );
        },
      });
    },
  );
  expect(confirmed).toBeGreaterThan(20 * PROGRAMS);
});

test('footprints hold every access, and what is called covered is stored', () => {
  let covered = 0;
  forEachDispatch(
    (body) => ({ body, footprints: footprintFormulas(new Proofs(kernelOf(body))) }),
    ({ body, footprints }, values, launch) => {
      const claimed = footprintsAt(footprints, values, launch);
      const stored = values.map(() => new Set<number>());
      const finished = trace(body, values, launch, {
        access({ array: { input }, kind }, index, inside) {
          if (input === undefined || !inside) return;
          const [start, end] = claimed[input]?.[kind === 'load' ? 'read' : 'written'] ?? [0, 0];
          if (!(index >= start && index < end))
            throw new Error(`A ${kind} at ${index} of input ${input} is outside ${start}..${end}`);
          if (kind === 'store') stored[input].add(index);
        },
      });
      claimed.forEach((footprint, input) => {
        if (!finished || !footprint?.covered) return;
        expect(stored[input].size).toBe(footprint.written![1] - footprint.written![0]);
        covered++;
      });
    },
  );
  expect(covered).toBeGreaterThan(PROGRAMS);
});

test('a specialised kernel stores the same values, up to the same fault', () => {
  function history(body: Block, values: InputValue[], launch: Launch) {
    const events: unknown[] = [];
    let unspecified = false;
    const finished = trace(body, values, launch, {
      operation({ op, type }, [a, b]) {
        if (op === 'div' || op === 'rem') unspecified ||= b === 0;
        else if (type === 'i64' && b !== undefined)
          unspecified ||= Math.abs(op === 'mul' ? a * b : Math.abs(a) + Math.abs(b)) >= 2 ** 53;
      },
      access(node, index, inside, stored) {
        if (node.inBounds && !inside) throw new Error('An access that is marked inBounds is not');
        if (stored !== undefined) events.push([index, stored]);
      },
      check(_, passed) {
        if (passed) return;
        events.push('fault');
        throw STOP;
      },
    });
    return { events, comparable: !unspecified && (finished || events.at(-1) === 'fault') };
  }

  forEachDispatch(
    (body) => ({ body, plan: new Plan(kernelOf(body)) }),
    ({ body, plan }, values, launch) => {
      const kernel = plan.specialise(plan.prove(values, launch), new Map([[0, values[0] as number]]));
      validate(kernel);
      const want = history(body, values, launch);
      if (want.comparable) expect(history(kernel.body, values, launch).events).toEqual(want.events);
    },
  );
});
