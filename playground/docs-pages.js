// A Vite plugin that puts the manual beside the playground, as static pages.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Marked } from 'marked';
import { gfmHeadingId } from 'marked-gfm-heading-id';

const root = join(import.meta.dirname, '..');

/** The top level's names are in capitals, which no address should need. */
const pageName = (path) => path.replace(/([^/]*)\.md(?=$|#)/, (_, name) => `${name.toLowerCase()}.html`);

const markdown = new Marked(gfmHeadingId(), {
  walkTokens(token) {
    if (token.type === 'link' && !/^\w+:/.test(token.href)) token.href = pageName(token.href);
  },
});

function pageOf(path) {
  const body = markdown.parse(readFileSync(join(root, path), 'utf8'));
  const title = /<h1.*?>(.*)<\/h1>/.exec(body)?.[1].replace(/<.*?>/g, '') ?? 'runwide';
  const top = path.includes('/') ? '../' : './';
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<link rel="icon" href="${top}logo.svg">
<link rel="stylesheet" href="${top}docs.css">
<nav><a href="${top}">Playground</a> <a href="${top}readme.html#install">Install</a> <a href="${top}readme.html#documentation">Docs</a></nav>
<main>${body}</main>
</html>`;
}

export function docsPages() {
  return {
    name: 'docs-pages',
    generateBundle() {
      const docs = readdirSync(join(root, 'docs'), { withFileTypes: true }).filter((entry) => entry.isFile());
      for (const path of ['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', ...docs.map(({ name }) => `docs/${name}`)]) {
        const source = path.endsWith('.md') ? pageOf(path) : readFileSync(join(root, path));
        this.emitFile({ type: 'asset', fileName: pageName(path), source });
      }
    },
  };
}
