// `npm test`: installs, builds, finds an adapter and runs vitest, which gets any arguments.
// With RUNWIDE_REQUIRE_GPU set, a missing adapter, browser or runtime is a failure.
import { findAdapter } from './adapter.mjs';
import { browserPath } from './browser.mjs';
import { missingHosts } from './hosts.mjs';
import { installAndBuild, runNode } from './project.mjs';

installAndBuild();

const { name, missing, environment = { RUNWIDE_TEST_BACKENDS: 'js,debug,wasm' } } = findAdapter();
if ((missing || !browserPath) && process.env.RUNWIDE_REQUIRE_GPU) {
  console.error(
    missing ? `The tests need a WebGPU adapter, but ${missing}.` : 'The tests need Chromium, and found none.',
  );
  process.exit(1);
}
const noHosts = `there is no ${missingHosts.join(', ')}. \`node scripts/hosts.mjs\` installs them, with micromamba.`;
if (missingHosts.length > 0 && process.env.RUNWIDE_REQUIRE_GPU) {
  console.error(`The tests need other runtimes, but ${noHosts}`);
  process.exit(1);
}
console.log(missing ? 'Testing without the gpu back end.' : `Testing the gpu back end on ${name}.`);

process.exitCode = runNode(['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)], {
  env: { ...process.env, ...environment },
});

if (missing) {
  console.log(
    `NOT RUN: the skipped tests above, and the gpu part of each test that compares back ends, because ${missing}.\n` +
      'No WGSL was executed. To run them, set VK_ICD_FILENAMES to a Vulkan driver such as SwiftShader or lavapipe.',
  );
}
if (!browserPath) {
  console.log(
    'NOT RUN: the tests in a browser (the playground, bundle sizes, hot reload and threads in a page), because there ' +
      'is no Chromium or Chrome. To run them, install one, or set RUNWIDE_CHROMIUM to its path.',
  );
}
if (missingHosts.length > 0) console.log(`NOT RUN: some tests of test/hosts, because ${noHosts}`);
