// The plain triple loop, from 100² to 4096². The compiler tiles it for a GPU and vectorises it for a CPU.
import { Kernel } from 'runwide';
import { assertClose, show, small } from './support/show.js';

class MatrixProduct extends Kernel {
  constructor(
    readonly a: Float32Array,
    readonly b: Float32Array,
    readonly product: Float32Array,
    readonly n: number,
  ) {
    super();
  }

  run() {
    const column = this.getGlobalId(0);
    const row = this.getGlobalId(1);
    let sum = 0;
    for (let k = 0; k < this.n; k++) sum += this.a[row * this.n + k] * this.b[k * this.n + column];
    this.product[row * this.n + column] = sum;
  }
}

function checkDiagonal({ a, b, product, n }: MatrixProduct): void {
  for (let row = 0; row < n; row++) {
    const column = n - 1 - row;
    let sum = 0;
    for (let k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    assertClose(product[row * n + column], sum, 1e-4, `row ${row}, column ${column}`);
  }
}

const PATIENCE_MS = process.argv.includes('--all') ? Infinity : 5000;

for (const n of small ? [100] : [100, 512, 1024, 2048, 4096]) {
  const random = () => new Float32Array(n * n).map(Math.random);
  const kernel = new MatrixProduct(random(), random(), new Float32Array(n * n), n);
  const reports = [await kernel.execute([n, n])];
  const start = performance.now();
  reports.push(await kernel.execute([n, n]));
  const elapsed = performance.now() - start;
  checkDiagonal(kernel);
  show(`matrix product ${n}²`, reports);
  // Twice the side is eight times the work, and each size runs twice.
  if (n >= 512 && n < 4096 && 16 * elapsed > PATIENCE_MS) {
    console.log(
      `\nThe next size would take about ${Math.round((16 * elapsed) / 1000)} s here. \`npm run example -- matrix-product --all\` runs every size.`,
    );
    break;
  }
}
