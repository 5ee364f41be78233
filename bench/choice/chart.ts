/** Time against size on logarithmic axes, one panel a kernel, with the size at which the GPU takes the lead. */
import { fastestOf, type Cell } from './cells.js';

const COLOURS: Record<string, string> = { js: '#c77700', wasm: '#1f6fd0', gpu: '#14894a' };
const PANEL = { width: 200, height: 170, left: 52, top: 66, gapX: 14, gapY: 62 };
const COLUMNS = 4;
/** Powers of ten of milliseconds. */
const TIMES = { low: -3.3, high: 3, labels: { '1 µs': -3, '100 µs': -1, '10 ms': 1, '1 s': 3 } };

function text(x: number, y: number, content: string, attributes = ''): string {
  return `<text x="${x.toFixed(1)}" y="${y.toFixed(1)}" ${attributes}>${content}</text>`;
}

/** Where the GPU's line crosses the fastest CPU's for good, as a power of two. */
function crossover(cells: readonly Cell[]): number | undefined {
  const lead = ({ timings }: Cell) => {
    const fastest = (isGpu: boolean) =>
      Math.min(1e9, ...timings.filter(({ backend }) => (backend === 'gpu') === isGpu).map(({ time }) => time));
    return Math.log(fastest(false) / fastest(true));
  };
  const lastLoss = cells.findLastIndex((cell) => fastestOf(cell).backend !== 'gpu');
  const [before, after] = [cells[lastLoss], cells[lastLoss + 1]];
  if (!before || !after) return undefined;
  const share = lead(before) / (lead(before) - lead(after));
  return Math.log2(before.items) + share * Math.log2(after.items / before.items);
}

function panel(cells: readonly Cell[], index: number): string {
  const { width, height } = PANEL;
  const [low, high] = [cells[0], cells.at(-1)!].map(({ items }) => Math.log2(items));
  const x = (power: number) => (width * (power - low)) / (high - low);
  const y = (power: number) => height * Math.min(1, Math.max(0, (TIMES.high - power) / (TIMES.high - TIMES.low)));
  const at = (items: number, time: number) => [x(Math.log2(items)).toFixed(1), y(Math.log10(time)).toFixed(1)];
  const parts = [text(0, -8, cells[0].kernel, 'font-weight="600"')];
  for (const [label, power] of Object.entries(TIMES.labels)) {
    parts.push(`<path d="M0 ${y(power).toFixed(1)}h${width}" stroke="#e3e3e3"/>`);
    if (index % COLUMNS === 0) parts.push(text(-6, y(power) + 4, label, 'text-anchor="end"'));
  }
  for (let power = low + 2; power < high; power += 4) {
    parts.push(text(x(power), height + 16, `2<tspan dy="-4" font-size="9">${power}</tspan>`, 'text-anchor="middle"'));
  }
  const crossing = crossover(cells);
  if (crossing !== undefined) {
    const items = Number((2 ** crossing).toPrecision(2)).toLocaleString('en-US');
    const [anchor, shift] = x(crossing) > width / 2 ? ['end', -4] : ['start', 4];
    parts.push(`<path d="M${x(crossing).toFixed(1)} 0v${height}" stroke="${COLOURS.gpu}" stroke-dasharray="3 3"/>`);
    parts.push(
      text(
        x(crossing) + shift,
        14,
        `GPU from ${items}`,
        `text-anchor="${anchor}" font-size="11" fill="${COLOURS.gpu}"`,
      ),
    );
  }
  for (const [name, colour] of Object.entries(COLOURS)) {
    const points = cells.flatMap(({ items, timings }) =>
      timings.filter(({ backend }) => backend === name).map(({ time }) => at(items, time)),
    );
    parts.push(`<polyline points="${points.join(' ')}" fill="none" stroke="${colour}" stroke-width="2"/>`);
  }
  for (const [cx, cy] of cells.map(({ items, auto }) => at(items, auto))) {
    parts.push(`<circle cx="${cx}" cy="${cy}" r="3" fill="none" stroke="#222"/>`);
  }
  const left = PANEL.left + (index % COLUMNS) * (width + PANEL.gapX);
  const top = PANEL.top + Math.floor(index / COLUMNS) * (height + PANEL.gapY);
  return `<g transform="translate(${left} ${top})">\n${parts.join('\n')}\n</g>`;
}

export function chartOf(cells: readonly Cell[]): string {
  const kernels = [...new Set(cells.map(({ kernel }) => kernel))];
  const width = PANEL.left + COLUMNS * (PANEL.width + PANEL.gapX);
  const height = PANEL.top + Math.ceil(kernels.length / COLUMNS) * (PANEL.height + PANEL.gapY) - 30;
  const legend = [...Object.entries(COLOURS).map(([name, colour]) => [`— ${name}`, colour]), ['○ auto', '#222']];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="12" fill="#222">`,
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    text(PANEL.left, 26, 'Time of one call against the number of items', 'font-size="15" font-weight="600"'),
    ...legend.map(([label, colour], i) => text(width - 290 + 70 * i, 26, label, `fill="${colour}" font-weight="600"`)),
    ...kernels.map((name, index) =>
      panel(
        cells.filter(({ kernel }) => kernel === name),
        index,
      ),
    ),
    '</svg>\n',
  ].join('\n');
}
