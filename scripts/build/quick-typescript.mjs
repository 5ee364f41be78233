// Node scans a CommonJS file for its exports before an ES module may import it. For ts-morph that is a
// tenth of a first build, so the tools import it through a small file.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const NAME = 'tools-typescript.cjs';
const SOURCE = "const morph = require('ts-morph');\nexports.Project = morph.Project;\nexports.ts = morph.ts;\n";

export const quickTypeScript = {
  name: 'quick-typescript',
  setup(build) {
    const { outdir } = build.initialOptions;
    mkdirSync(outdir, { recursive: true });
    writeFileSync(join(outdir, NAME), SOURCE);
    build.onResolve({ filter: /^ts-morph$/ }, () => ({ path: `./${NAME}`, external: true }));
  },
};
