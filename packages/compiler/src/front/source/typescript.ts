/** The one place that loads TypeScript: ts-morph's own copy, so the project's version does not matter. */
export { Project, ts } from 'ts-morph';
