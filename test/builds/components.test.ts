/** Kernels inside `.vue` and `.svelte` files, rendered by the real frameworks. */
import { beforeAll, expect, test } from 'vitest';
import { SAMPLE } from './project.js';
import { CLI, INSTALL_TIME, installTools, ToolProject } from './tools.js';

beforeAll(installTools, INSTALL_TIME);

/** It reads a helper's private variable, and `gain` from its own script. */
const KERNEL = `class Scale extends Kernel {
  values = Float32Array.of(1, 2, 3);
  run() {
    const i = this.getGlobalId();
    if (i > 9) console.log('<\\/script>');
    this.values[i] = biased(this.values[i]) * gain;
  }
}`;
const IMPORTS = "import { Kernel } from 'runwide'; import { biased } from './bias.js';";

const MAIN = (render: string) => `
  import { setBias } from './bias.js';
  ${render}
  setBias(100);
  for (const component of [Typed, Plain]) {
    let kernel;
    await render(component, { onKernel: (made) => (kernel = made), gain: 10 });
    await kernel.execute(3, { backend: 'wasm' });
    const fault = await kernel.execute(4, { backend: 'debug' }).catch((error) => error);
    console.log(fault.file, fault.line);
    await render(component, { onKernel: (made) => (kernel = made), gain: 10 });
    const { profile } = await kernel.execute(3, { backend: 'wasm' });
    console.log(kernel.values.join(), profile.some(({ type }) => type === 'compile'));
  }`;

const VUE = {
  'plugin.js': "export { default } from '@vitejs/plugin-vue';",
  'src/main.js': MAIN(`import { createSSRApp } from 'vue'; import { renderToString } from 'vue/server-renderer';
    import Typed from './Typed.vue'; import Plain from './Plain.vue';
    const render = (component, props) => renderToString(createSSRApp(component, props));`),
  'src/Typed.vue': `<script setup lang="ts" generic="T extends Array<number>">${IMPORTS}
const props = defineProps<{ onKernel(kernel: Kernel): void; gain: number }>(); const gain: number = props.gain;
${KERNEL}
props.onKernel(new Scale());
</script>
<template><p>é</p></template>`,
  'src/Plain.vue': `<template><!-- <script> --><p /></template>\r\n<script>${IMPORTS} let gain = 1;
${KERNEL}
export default { props: ['onKernel', 'gain'], created() { gain = this.gain; this.onKernel(new Scale()); } };
</script>`,
};

const SVELTE = {
  'plugin.js': "export { svelte as default } from '@sveltejs/vite-plugin-svelte';",
  'src/main.js': MAIN(`import { render as renderLazily } from 'svelte/server';
    import Typed from './Typed.svelte'; import Plain from './Plain.svelte';
    const render = (component, props) => renderLazily(component, { props }).body;`),
  'src/Typed.svelte': `<script lang="ts">${IMPORTS}
let { onKernel, gain = 1 }: { onKernel(kernel: Kernel): void; gain: number } = $props();
${KERNEL}
onKernel(new Scale());
</script>
<p>é</p>`,
  'src/Plain.svelte': `<script>export let onKernel; let given; export { given as gain }; gain = given; onKernel(new Scale());</script>
<script module>${IMPORTS} let gain = 1;
${KERNEL}
</script>`,
};

test.for([
  ['vue', VUE],
  ['svelte', SVELTE],
] as const)('a kernel in a .%s file compiles, once for all instances', async ([extension, files]) => {
  const project = new ToolProject({
    'src/bias.ts': SAMPLE['src/bias.ts'],
    'src/factor.ts': SAMPLE['src/factor.ts'],
    ...files,
    'vite.config.js': `import { runwide } from 'runwide/vite'; import framework from './plugin.js';
      export default { plugins: [framework(), runwide({ strict: true })], build: { ssr: 'src/main.js', sourcemap: true } };`,
  });
  await project.use('vite', ['build']);
  expect((await project.output('dist/main.js')).split('\n')).toEqual([
    `src/Typed.${extension} 8`,
    '1020,1040,1060 false',
    `src/Plain.${extension} 8`,
    '1020,1040,1060 false',
  ]);
  expect(await project.output(CLI, 'check')).toBe('2 kernels, 0 errors, 0 warnings');
});

test("what the markup or a parent assigns to a script's variables reaches the kernel", async () => {
  const project = new ToolProject({
    'src/Child.svelte': `<script>
      import { Kernel } from 'runwide';
      export let done, prop = 1;
      let plain = 2;
      const table = [3];
      function twice(x) { return 2 * x; }
      class Read extends Kernel {
        out = new Int32Array(3);
        run() { this.out[0] = prop; this.out[1] = twice(plain); this.out[2] = table[this.getGlobalId()]; }
      }
    </script>
    <p class="if">{(plain = twice(5))} {(table[0] = 30)} {done(new Read())}</p>`,
    'src/main.js': `import { render } from 'svelte/server';
      import Child from './Child.svelte';
      const done = (kernel) => void kernel.execute(1, { backend: 'wasm' }).then(() => console.log(kernel.out.join()));
      void render(Child, { props: { prop: 10, done } }).body;`,
    'vite.config.js': `import { runwide } from 'runwide/vite'; import { svelte } from '@sveltejs/vite-plugin-svelte';
      export default { plugins: [svelte(), runwide({ strict: true })], build: { ssr: 'src/main.js' } };`,
  });
  await project.use('vite', ['build']);
  expect(await project.output('dist/main.js')).toBe('10,20,30');
});
