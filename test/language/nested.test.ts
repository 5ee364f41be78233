/** The host's nested data and strings, compared with plain JavaScript. */
import { describe, test } from 'vitest';
import { expectToMatchJavaScript } from '../support/index.js';
import { ITEMS, matches, PerItem, runsPlainly } from './support.js';

const each = <T>(make: (i: number) => T, length = ITEMS) => Array.from({ length }, (_, i) => make(i));

describe('arrays', () => {
  test('nest to any depth, and may be ragged', () =>
    matches(
      class extends PerItem {
        grid = each((i) => each((j) => each((k) => each((l) => i + j * k + l / 2, k + 1), 2), (i % 3) + 1));
        typed = each((i) => [Int16Array.of(i, 2), Int16Array.of(3)]);
        flags = each((i) => [i % 2 === 0, true]);
        value(i: number) {
          let sum = 0;
          for (const plane of this.grid[i]) for (const row of plane) sum += row.reduce((a, b) => a + b);
          this.grid[i][0][1][1] = sum;
          this.typed[i][1][0] += this.grid[i].length;
          this.flags[i][1] = !this.flags[i][0];
          return sum + this.typed[i][0][0];
        }
      },
    ));

  test('lie inside records, as do optional values', () =>
    matches(
      class extends PerItem {
        cells = each(
          (
            i,
          ): {
            near: number[];
            parts: { size: number }[];
            best?: number;
            owner: { id: number } | null;
            weights?: Float32Array;
          } => ({
            near: each((k) => (i + k) % ITEMS, i % 4),
            parts: each((size) => ({ size }), i % 3),
            ...(i % 2 && { best: i, weights: Float32Array.of(i, 0.5) }),
            owner: i % 5 ? { id: i } : null,
          }),
        );
        value(i: number) {
          const cell = this.cells[i];
          for (const part of cell.parts) part.size *= 3;
          if (i % 4 === 0) cell.best = 8;
          return (
            cell.near.reduce((sum, k) => sum + this.cells[k].near.length, 0) +
            (cell.best ?? 100) +
            (cell.owner?.id ?? -1) +
            (cell.weights?.[1] ?? 0)
          );
        }
      },
    ));

  test('of references that are all absent', () =>
    matches(
      class extends PerItem {
        cells = each((): { near?: number[]; name?: string } => ({}));
        value(i: number) {
          return (this.cells[i].near?.length ?? 4) + (this.cells[i].name?.length ?? 1);
        }
      },
    ));

  test('may be a list at one call and typed at the next', async () => {
    class Either extends PerItem {
      constructor(
        readonly a: ArrayLike<number>,
        readonly rows: (number[] | Float32Array)[],
      ) {
        super();
      }
      value(i: number) {
        return (this.rows[i][0] = this.a[i] / 4 + 0.125);
      }
    }
    await expectToMatchJavaScript(
      () =>
        new Either(
          each((i) => i),
          each(() => [0]),
        ),
      ITEMS,
    );
    await expectToMatchJavaScript(
      () =>
        new Either(
          Uint8Array.from(each((i) => i)),
          each(() => new Float32Array(1)),
        ),
      ITEMS,
    );
    await runsPlainly(
      () =>
        new Either(
          each((i) => i),
          each((i) => (i % 2 ? [0] : new Float32Array(1))),
        ),
      /different types/,
    );
  });

  test('of two dimensions may be private, or constant', () => {
    const WEIGHTS = [
      [1, 2, 1],
      [2, 4, 2],
      [1, 2, 1],
    ];
    return matches(
      class extends PerItem {
        value(i: number) {
          const table = Array.from({ length: 4 }, () => new Array<number>(5).fill(0));
          for (let r = 1; r < 4; r++)
            for (let c = 1; c < 5; c++) table[r][c] = table[r - 1][c] + table[r][c - 1] + WEIGHTS[r - 1][(c + i) % 3];
          return table[3][4];
        }
      },
    );
  });
});

test('records refer to others of their type', () => {
  interface Node {
    key: number;
    left?: Node;
    right?: Node;
    all: Node[];
  }
  const tree = (from: number, to: number): Node | undefined => {
    if (from >= to) return undefined;
    const key = (from + to) >> 1;
    const [left, right] = [tree(from, key), tree(key + 1, to)];
    return { key, left, right, all: [left, right].filter((node) => !!node) };
  };
  return matches(
    class extends PerItem {
      root = tree(0, 10)!;
      value(i: number) {
        let steps = 0;
        for (
          let node: Node | undefined = this.root;
          node && node.key !== i;
          node = i < node.key ? node.left : node.right
        ) {
          steps += 100 + (node.all.at(-1)?.key ?? 0) + +(node === this.root);
        }
        return steps;
      }
    },
  );
});

describe('strings', () => {
  class Words extends PerItem {
    words = ['', 'a', 'GATTACA', 'gattaca', 'né', 'TAC', '😀!', 'ab', 'b', 'A', 'GAT', 'ACA'];
    text = 'GATTACA';
    value(i: number) {
      return this.words[i].length + this.text.charCodeAt(i % 7);
    }
  }

  test('have lengths and units', () => matches(Words));

  test('are compared', () =>
    matches(
      class extends Words {
        override value(i: number) {
          const word = this.words[i];
          const first = word.charAt(0);
          return (
            +(word === this.text) +
            2 * +(word < 'ab') +
            4 * +(first >= 'a' && first <= 'z') +
            8 * +!word +
            16 * +(word.at(-1) === 'A') +
            32 * +(this.text !== 'GAT')
          );
        }
      },
    ));

  test('are searched and cut', () =>
    matches(
      class extends Words {
        override value(i: number) {
          const [word, text] = [this.words[i], this.text];
          const tests = +text.startsWith(word) + 2 * +text.endsWith(word) + 4 * +text.slice(1, -1).includes(word);
          return tests + 8 * text.indexOf(word, 1) + 100 * text.substring(i, 3).length;
        }
      },
    ));

  test('choose among cases', () => {
    type Light = { kind: 'point'; power: number } | { kind: 'sun'; angle: number };
    return matches(
      class extends Words {
        lights = each((i): Light => (i % 2 ? { kind: 'point', power: i } : { kind: 'sun', angle: -i }));
        override value(i: number) {
          let sum = 0;
          for (const base of this.text) {
            switch (base) {
              case 'A':
                sum += 1;
                break;
              case 'T':
                sum += 10;
            }
          }
          const light = this.lights[i];
          return sum + (light.kind === 'point' ? light.power : light.angle) + +(typeof sum === 'number');
        }
      },
    );
  });
});

test('functions that see no variables are chosen at run time', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const steps = [Math.abs, (x: number) => x * 2, Math.sign];
        const last = i % 2 ? Math.floor : Math.ceil;
        return last(steps[i % 3](this.floats[i]));
      }
    },
  ));

test('long literals, and nested loops over literals', () =>
  matches(
    class extends PerItem {
      value(i: number) {
        const fixed = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2.5, 3];
        const changed = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3];
        for (const a of [-1, 0, 1, 2])
          for (const b of [-1, 0, 1, 2])
            for (const c of [0, 1, 3, 4]) {
              if (a + b === c) continue;
              changed[(i + c) % 18] += fixed[a + b + 2 + i] * (a - b * c);
            }
        return changed[i] + changed[i + 4] + fixed[i + 5];
      }
    },
  ));
