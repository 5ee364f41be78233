/** The sources of kernels that grow in one way each, as generated code does. Each has the fields `x` and `out`. */

const lines = (count: number, line: (k: number) => string): string =>
  Array.from({ length: count }, (_, k) => line(k)).join('\n');

function kernel(body: string, outside = ''): string {
  return `import { Kernel } from 'runwide';
    ${outside}
    export class Large extends Kernel {
      x = Float32Array.from({ length: 4096 }, (_, i) => i % 97);
      out = new Float32Array(64);
      run() {
        const i = this.getGlobalId();
        const x = this.x[i];
        let sum = 0;
        ${body}
        this.out[i] = sum;
      }
    }`;
}

const table = (size: number): string => `[${lines(size, (k) => `${(k * 919) % 1000}.5,`)}]`;

function neighbours(loop: (name: string) => string, size: number): string {
  const steps = lines(size, (k) => `h = (Math.imul(h ^ (h >>> ${3 + (k % 13)}), ${12345 + 2 * k}) + ${k}) | 0;`);
  const nest = `${['a', 'b', 'c'].map(loop).join(' ')} sum += scramble(i + 9 * a + 3 * b + c) & 15;`;
  return kernel(nest, `function scramble(h: number) { ${steps} return h; }`);
}

export const LARGE_KERNELS: Record<string, (size: number) => string> = {
  ifs: (size) => kernel(lines(size, (k) => `if (x > ${k / 16}) sum += ${k % 7};`)),
  'ifs on an integer': (size) => kernel(lines(size, (k) => `if (i % 101 > ${k % 100}) sum = (sum * 3 + ${k}) & 1023;`)),
  'ifs that load': (size) => kernel(lines(size, (k) => `if (i + ${k} < this.x.length) sum += this.x[i + ${k}];`)),
  'early returns': (size) =>
    kernel(
      'sum = find(x);',
      `function find(x: number) { ${lines(size, (k) => `if (x < ${k / 16}) return ${k};`)} return -1; }`,
    ),
  'switch cases': (size) => kernel(`switch (i * 7) { ${lines(size, (k) => `case ${k}: sum = x + ${k}; break;`)} }`),
  statements: (size) => kernel(lines(size, (k) => `sum = sum * 0.5 + this.x[(i + ${k}) & 4095];`)),
  variables: (size) =>
    kernel(
      `${lines(size, (k) => `const v${k} = x * ${k + 0.5};`)} ${lines(size, (k) => `sum = Math.max(sum, v${k});`)}`,
    ),
  loops: (size) => kernel(lines(size / 4, (k) => `for (let j = 0; j < i; j++) sum += this.x[j + ${k}];`)),
  helpers: (size) =>
    kernel(
      lines(size / 2, (k) => `sum += f${k}(x);`),
      lines(size / 2, (k) => `function f${k}(x: number) { return x > ${k} ? x - ${k} : 1; }`),
    ),
  'constant table': (size) => kernel(`sum = TABLE[(i * 37) % ${size}];`, `const TABLE = ${table(size)};`),
  'local table': (size) => kernel(`const table = ${table(size)}; sum = table[(i * 37) % ${size}];`),
  'nested for…of': (size) => neighbours((name) => `for (const ${name} of [-1, 0, 1])`, size),
  'nested counted loops': (size) => neighbours((name) => `for (let ${name} = -1; ${name} <= 1; ${name}++)`, size),
};
