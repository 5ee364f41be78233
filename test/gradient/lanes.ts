/** Random losses whose items all read the same parameters, through code that is linear in part, and masked in part. */
import type { Backend, Kernel } from 'runwide';
import { gradient } from 'runwide/gradient';
import { load } from '../fuzz/load.js';
import { Dice } from '../support/dice.js';

/** Whole gangs, and some items over. */
const ITEMS = 300;
const [COMPONENTS, SIDE] = [3, 12];

const typeOf = (seed: number) => (seed % 3 === 0 ? Float64Array : Float32Array);

export function sourceOf(seed: number) {
  const dice = new Dice(seed);
  const type = typeOf(seed).name;
  const own = `k * ${SIDE} + j`;
  const sometimes = (text: string) =>
    dice.choose(
      [10, () => text],
      [1, () => `if (x > 0.1) { ${text} }`],
      [1, () => `if (j !== k) { ${text} }`],
      [1, () => `if (x * j > 1.7) ${dice.pick(['break', 'continue'])}; ${text}`],
    );
  const each = (text: string) => `for (let j = 0; j < ${SIDE}; j++) { ${sometimes(text)} }`;
  const term = (index: string) => {
    const element = `${dice.pick(['first', 'first', 'second'])}[${index}]`;
    const factor = dice.pick([
      `this.b[${own}]`,
      `this.b[k * ${SIDE} + ${index}]`,
      `scales[${index}]`,
      'scales[j]',
      'x',
    ]);
    return dice.pick([`${element} * ${factor}`, `${factor} * ${element}`, `-${element} / (3 + ${factor})`, 'shift']);
  };
  const step = () =>
    dice.choose(
      [2, () => each(`second[j] ${dice.pick(['=', '+=', '-='])} ${term('j')};`)],
      [1, () => each(`shift = 0.5 * shift + this.a[${own}];`)],
      [1, () => each(`sum += Math.sin(${term(dice.pick(['j', `(i + j) % ${SIDE}`]))});`)],
      [3, () => each(`let z = ${term('j')}; for (let e = 0; e < j; e++) z += ${term('e')}; sum += 0.02 * z * z;`)],
    );
  return `
    return new (class extends Kernel {
      a = new ${type}(0);
      b = new ${type}(0);
      data = new ${type}(0);
      loss = new ${type}(0);
      run() {
        const i = this.getGlobalId();
        const x = this.data[i];
        const [first, second, scales] = [new ${type}(${SIDE}), new ${type}(${SIDE}), new ${type}(${SIDE})];
        let total = 0;
        for (let k = 0; k < ${COMPONENTS}; k++) {
          let [sum, shift] = [0, x - this.a[k]];
          ${each(`scales[j] = Math.sin(this.b[${own}]);`)}
          ${each(`first[j] = this.data[i + j] - this.a[${own}];`)}
          ${[step(), step(), step()].join('\n')}
          total += Math.sin(0.3 * sum + 0.1 * second[k]);
        }
        this.loss[0] += total * total;
      }
    })();`;
}

/** Each gives the slopes by both parameters, on a back end. */
export function gradientsOf(seeds: readonly number[]) {
  const loaded = load(seeds.map((seed) => ({ body: { parts: [sourceOf(seed)] }, size: [ITEMS] })));
  return loaded.map(({ compiled, complaints }, i) => async (backend: Backend) => {
    if (complaints.length > 0) throw new Error(complaints.join('\n'));
    const [a, b, data, loss] = [COMPONENTS * SIDE, COMPONENTS * SIDE, ITEMS + SIDE, 1].map((length, array) =>
      typeOf(seeds[i]).from({ length }, (_, at) => Math.sin(at * at + array)),
    );
    const kernel: Kernel = Object.assign(compiled(), { a, b, data, loss });
    const slopes = await gradient(loss, [a, b], () => void kernel.execute(ITEMS, { backend }));
    return slopes.flatMap((each) => [...each]);
  });
}
