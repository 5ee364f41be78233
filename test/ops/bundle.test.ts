import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { Project } from '../builds/project.js';

test('a minified program with no plugin runs an operation, and holds no other', async () => {
  const project = new Project({
    'app.js': "import { sqrt, sum } from 'runwide/ops'; console.log(await sum(await sqrt(Float32Array.of(4, 9))));",
  });
  const options = { bundle: true, minify: true, format: 'esm', platform: 'node', external: ['webgpu'] };
  await build({ ...options, absWorkingDir: project.root, entryPoints: ['app.js'], outfile: 'out.js' });
  expect(await project.run(process.execPath, ['out.js'])).toEqual({ status: 0, stdout: '5\n', stderr: '' });
  const holds = (kernel) => project.read('out.js').includes(`name:"${kernel}"`);
  expect(['Sqrt', 'Sum', 'Sin', 'Dot', 'Gemm', 'MoveByGroup'].filter(holds)).toEqual(['Sqrt', 'Sum']);
});
