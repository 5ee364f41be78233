import { chromium, type Browser } from 'playwright-core';
import { browserPath } from '../../scripts/browser.mjs';

const QUIET = ['--disable-background-networking', '--disable-component-update', '--disable-quic', '--no-first-run'];

/** `npm test` says so where there is none, and in CI fails. */
export const hasBrowser = browserPath !== undefined;

/** Real Chromium, whose WebGPU runs on a software adapter where the machine has no GPU. */
export function launchChromium({ webgpu = false } = {}): Promise<Browser> {
  return chromium.launch({
    executablePath: browserPath,
    args: [...QUIET, webgpu ? '--enable-unsafe-webgpu' : '--disable-features=WebGPUService'],
  });
}
