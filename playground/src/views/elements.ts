/** Text only ever enters the page as text. */
export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

/** In milliseconds. A page that is not isolated has a coarse clock. */
export const CLOCK_STEP = crossOriginIsolated ? 0.01 : 0.1;

export function duration(milliseconds: number): string {
  if (milliseconds < CLOCK_STEP) return `under ${CLOCK_STEP} ms`;
  const [value, unit] = milliseconds >= 1000 ? [milliseconds / 1000, 's'] : [milliseconds, 'ms'];
  return `${value.toFixed(value < 10 ? 2 : 0)} ${unit}`;
}

/** A bar in a track, from and to a share of its width. */
export function bar(className: string, from: number, to: number, title: string): HTMLElement {
  const node = Object.assign(element('i', className), { title });
  Object.assign(node.style, { left: `${100 * from}%`, width: `${100 * (to - from)}%` });
  return node;
}

export function row(label: string, track: readonly (Node | string)[], value: string): HTMLElement {
  return element('div', 'row', element('b', '', label), element('div', 'track', ...track), element('span', '', value));
}
