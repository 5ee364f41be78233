import { chromium, type Browser } from 'playwright-core';
import { browserPath } from '../../scripts/browser.mjs';

const QUIET = ['--disable-background-networking', '--disable-component-update', '--disable-quic', '--no-first-run'];
/** With only the first of these, presenting a WebGPU canvas on the software adapter loses the device. */
const WEBGPU = [
  '--enable-unsafe-webgpu',
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
  '--use-webgpu-adapter=swiftshader',
];

/** `npm test` says so where there is none, and in CI fails. */
export const hasBrowser = browserPath !== undefined;

/** Real Chromium, whose WebGPU runs on a software adapter. */
export function launchChromium({ webgpu = false } = {}): Promise<Browser> {
  return chromium.launch({
    executablePath: browserPath,
    args: [...QUIET, ...(webgpu ? WEBGPU : ['--disable-features=WebGPUService'])],
  });
}
