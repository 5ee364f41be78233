// `npm start`: runs the first four examples, and tabulates where each ran and where its time went.
import type { ProfileInfo, Report } from 'runwide';
import { shown } from './support/show.js';

await import('./add.js');
await import('./multiply.js');
await import('./trigonometry.js');
await import('./matrix-product.js');

function milliseconds(reports: readonly Report[], ...types: ProfileInfo['type'][]): string {
  const steps = reports.flatMap(({ profile }) => profile).filter(({ type }) => types.includes(type));
  const time = steps.reduce((total, { start, end }) => total + end - start, 0);
  return steps.length === 0 ? '-' : time.toFixed(time < 0.1 ? 4 : time < 10 ? 2 : 0);
}

const rows = shown.map(({ title, reports }) => {
  const last = reports.slice(-1);
  return [
    title,
    last[0].backend,
    String(reports.length),
    milliseconds(reports, 'setup', 'compile'),
    milliseconds(last, 'upload'),
    milliseconds(last, 'execute'),
    milliseconds(last, 'download'),
  ];
});
const table = [['example', 'ran on', 'calls', 'set-up', 'upload', 'execute', 'download'], ...rows];
const widths = table[0].map((_, column) => Math.max(...table.map((row) => row[column].length)));
const pad = (cell: string, column: number) =>
  column < 2 ? cell.padEnd(widths[column]) : cell.padStart(widths[column]);

console.log('\n== Every result was checked. Milliseconds: set-up is paid once, and the rest is the last call.\n');
for (const row of table) console.log(row.map(pad).join('  '));
console.log('\nThe sources are in examples/. Run one with `npm run example -- NAME`.');
