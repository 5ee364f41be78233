/** Classes, made in a kernel or by the host, compared with plain JavaScript. */
import { Kernel } from 'runwide';
import { describe, expect, test } from 'vitest';
import { backends, expectToMatchJavaScript } from '../support/index.js';
import { ITEMS, matches, PerItem, rejects, runsPlainly } from './support.js';

class Vector {
  constructor(
    public x: number,
    public y: number,
  ) {}
  get sum() {
    return this.x + this.y;
  }
  set both(value: number) {
    this.x = this.y = value;
  }
  plus({ x, y }: Vector) {
    return new Vector(this.x + x, this.y + y);
  }
  add(other: Vector) {
    this.x += other.x;
    this.y += other.y;
    return this;
  }
}

abstract class Shape {
  #uses = 1;
  constructor(readonly at: Vector) {}
  abstract area(): number;
  weigh() {
    return this.area() * this.at.sum + this.#uses;
  }
  use() {
    this.#uses++;
  }
}
class Square extends Shape {
  constructor(
    at: Vector,
    readonly side: number,
  ) {
    super(at);
  }
  area() {
    return this.side ** 2;
  }
}
class Frame extends Square {
  readonly hole: number;
  constructor(at: Vector, side: number) {
    super(at, side);
    this.hole = super.area() / 4 + this.at.sum;
  }
  override area() {
    return super.area() - this.hole;
  }
}
class Line extends Shape {
  area() {
    return 0;
  }
}

const each = <T>(make: (i: number) => T) => Array.from({ length: ITEMS }, (_, i) => make(i));
const shapeFor = (i: number): Shape =>
  i % 3 === 0
    ? new Square(new Vector(i, 1), 3)
    : i % 3 === 1
      ? new Frame(new Vector(2, i), i)
      : new Line(new Vector(1, 1));

describe('objects that a kernel makes', () => {
  test('inherit, and are chosen at run time', () =>
    matches(
      class extends PerItem {
        value(i: number) {
          const shape = shapeFor(i);
          return shape.weigh() + 1000 * +(shape instanceof Square) + 2000 * +(shape instanceof Frame);
        }
      },
    ));

  test('use their parameter properties as parameters too', () => {
    class Scaled {
      twice: number;
      constructor(readonly once: number) {
        this.twice = once + this.once;
      }
    }
    return matches(
      class extends PerItem {
        value(i: number) {
          return new Scaled(i).twice;
        }
      },
    );
  });

  test('have setters, and constructors that call methods', () => {
    class Unit extends Vector {
      constructor(x: number) {
        super(x, 2);
        this.add(this);
      }
    }
    return matches(
      class extends PerItem {
        value(i: number) {
          const [a, b] = [new Unit(i), new Vector(0, 0)];
          b.both = a.sum;
          const { sum } = b;
          return sum + ({ ...b } as Partial<Vector>).x!;
        }
      },
    );
  });
});

describe("the host's objects", () => {
  class Scene extends PerItem {
    shapes = each(shapeFor);
    main = shapeFor(1);
    value(i: number) {
      const shape = this.shapes[i];
      shape.use();
      shape.at.both = i;
      return shape.weigh() + this.main.weigh() + (shape instanceof Square ? shape.side : -1);
    }
  }

  test('run the methods of their own classes', () => matches(Scene));

  test('keep what is stored to their private fields', async () => {
    const scene = new Scene();
    await scene.execute(ITEMS, { backend: backends.at(-1), passes: 2 });
    expect(scene.shapes[2].weigh()).toBe(3);
  });

  test('run plainly where a method is not the compiled one', async () => {
    const withOwnArea = (shape: Shape) => Object.assign(shape, { area: () => 7 });
    await runsPlainly(() => {
      const scene = new Scene();
      withOwnArea(scene.main);
      return scene;
    }, /main\.area/);
    await runsPlainly(() => {
      const scene = new Scene();
      withOwnArea(scene.shapes[4]);
      return scene;
    }, /shapes\[4\]\.area/);
  });

  test('fit an interface', () => {
    interface Curve {
      at(x: number): number;
    }
    class Flat implements Curve {
      height = 3;
      at() {
        return this.height;
      }
    }
    class Table implements Curve {
      values = Int32Array.of(4, 5, 6);
      at(x: number) {
        return this.values[x % 3];
      }
    }
    return matches(
      class extends PerItem {
        curves: Curve[] = [new Flat(), new Table()];
        value(i: number) {
          return this.curves[i & 1].at(i);
        }
      },
    );
  });

  test('meet new ones in a variable', () =>
    matches(
      class extends PerItem {
        bodies = each((i) => ({ at: new Vector(i, 2) }));
        value(i: number) {
          let total = this.bodies[i].at;
          for (let k = 0; k < i; k++) total = total.plus(this.bodies[k].at);
          return total.sum;
        }
      },
    ));
});

describe('whole records', () => {
  const bodies = () => each((i) => ({ name: `body ${i}`, at: new Vector(i, 1), before: new Vector(0, 0) }));

  test.each(backends)('move and are replaced by reference on %s', async (backend) => {
    class Step extends Kernel {
      bodies = bodies();
      home = new Vector(9, 9);
      run() {
        const i = this.getGlobalId();
        const body = this.bodies[i];
        const { at } = body;
        body.at = i === 2 ? this.home : at.plus(this.home);
        body.before = at;
      }
    }
    const step = new Step();
    const old = step.bodies.map(({ at }) => at);
    await step.execute(3, { backend });
    expect(step.bodies[1].before).toBe(old[1]);
    expect(old[1]).toEqual(new Vector(1, 1));
    expect(step.bodies[1].at).toStrictEqual(new Vector(10, 10));
    expect(step.bodies[2].at).toBe(step.home);
    expect(step.bodies[3].at).toBe(old[3]);
    await expectToMatchJavaScript(() => new Step(), ITEMS, { passes: 3, backends: [backend] });
  });

  test.each(backends)('are swapped in a list on %s', async (backend) => {
    class Pairs extends Kernel {
      bodies = bodies();
      run() {
        const [all, i] = [this.bodies, this.getGlobalId() * 2];
        if (all[i].at.x % 4 === 0) [all[i], all[i + 1]] = [all[i + 1], all[i]];
      }
    }
    const pairs = new Pairs();
    const old = [...pairs.bodies];
    await pairs.execute(ITEMS / 2, { backend });
    expect(pairs.bodies.map((body) => old.indexOf(body))).toEqual([1, 0, 2, 3, 5, 4, 6, 7, 9, 8, 10, 11]);
    expect(old).toEqual(bodies());
  });

  test('are replaced and then changed', () =>
    matches(
      class extends PerItem {
        bodies = bodies();
        value(i: number) {
          const body = this.bodies[i];
          if (i % 2) body.before = new Vector(i, 5);
          return body.before.add(body.at).sum;
        }
      },
    ));

  test('that are changed fault when one is used after it was replaced', () => {
    class Stale extends PerItem {
      bodies = bodies();
      value(i: number) {
        const old = this.bodies[i].at;
        this.bodies[i].at = new Vector(1, 2);
        return ++old.x;
      }
    }
    return rejects(() => new Stale(), {
      message: expect.stringMatching(/another has replaced it/),
      line: expect.any(Number),
    });
  });
});
