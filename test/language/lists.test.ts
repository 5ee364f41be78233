/** Private arrays whose length changes, compared with plain JavaScript. */
import { expect, test } from 'vitest';
import { backends, expectClose, runAsJavaScript } from '../support/index.js';
import { ITEMS, matches, PerItem, rejects } from './support.js';

test('a queue that grows while it is read', () =>
  matches(
    class extends PerItem {
      edges = [[1, 2], [3], [3, 4], [5], [], [0]];
      value(i: number) {
        const [queue, seen] = [[i % 6], new Uint8Array(6)];
        for (const from of queue) for (const to of this.edges[from]) if (!seen[to]++) queue.push(to);
        const order = queue.map((node) => node / 2).reduce((all, each) => all * 3 + each);
        queue.length = 1;
        queue.push(...this.edges[i % 6]);
        queue.sort((a, b) => b - a);
        return order + queue.shift()! * 100 + (queue.pop() ?? -7) + queue.length;
      }
    },
  ));

interface Branch {
  size: number;
  children: Branch[];
}

const branch = (size: number, ...children: Branch[]): Branch => ({ size, children });

test("a stack of objects that hold the host's", () =>
  matches(
    class extends PerItem {
      root = branch(1, branch(2, branch(3), branch(9)), branch(5, branch(4)));
      value(i: number) {
        const stack = [{ node: this.root, depth: 0, isLeft: false }];
        let sum = 0;
        while (stack.length > 0) {
          const { node, depth, isLeft } = stack.pop()!;
          sum = sum * 2 + node.size * depth + Number(isLeft);
          if (node.size > i) continue;
          node.children.forEach((child, k) => stack.push({ node: child, depth: depth + 1, isLeft: k === 0 }));
        }
        return sum;
      }
    },
  ));

class Counts extends PerItem {
  value(i: number) {
    const all: number[] = [];
    for (let k = 0; k < i * 10; k++) all.push(k * k);
    return all.reduce((sum, each) => sum + each, all.length);
  }
}

test('past the default length, a call starts again as plain JavaScript or names the line', async () => {
  const want = runAsJavaScript(new Counts(), ITEMS);
  for (const backend of [...backends, 'auto' as const]) {
    const kernel = new Counts();
    const call = kernel.execute(ITEMS, { backend });
    if (backend === 'js' || backend === 'auto') {
      expect((await call).reason).toMatch(/listLength/);
      expectClose(kernel.out, want.out);
    } else await expect(call).rejects.toMatchObject({ code: 'overflow', line: expect.any(Number) });
  }
});

test('a stated length is the limit', async () => {
  class Enough extends Counts {
    static override options = { listLength: 110 };
  }
  class Short extends Counts {
    static override options = { listLength: 109 };
  }
  await matches(Enough);
  await rejects(() => new Short(), { code: 'overflow', item: [11], message: expect.stringMatching(/past 109/) });
});

test('a short literal shares a variable with other arrays, and keeps its identity', () =>
  matches(
    class extends PerItem {
      points = [[4, 1, 1], [8], [2, 2]];
      value(i: number) {
        const first = [9, 9];
        let best = first;
        for (const point of this.points) if (point[0] < i) best = point;
        first[0] = 1;
        const row = [[1], [2, 3], [4, 5, 6]][i % 3];
        let [last, next] = [[0, 1, 2], new Array<number>(3).fill(i)];
        for (let k = 0; k < i; k++) {
          next[k % 3] = last[0] + last[2];
          [last, next] = [next, last];
        }
        return best[0] + best.length * 10 + row[row.length - 1] * 100 + last[0] * 1000;
      }
    },
  ));
