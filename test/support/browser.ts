import { chromium, type Browser } from 'playwright-core';

const QUIET = ['--disable-background-networking', '--disable-component-update', '--disable-quic', '--no-first-run'];

/** Real Chromium, whose WebGPU runs on a software adapter where the machine has no GPU. `RUNWIDE_CHROMIUM` names its path. */
export function launchChromium({ webgpu = false } = {}): Promise<Browser> {
  const executablePath = process.env.RUNWIDE_CHROMIUM ?? '/usr/bin/chromium';
  return chromium.launch({
    executablePath,
    args: [...QUIET, webgpu ? '--enable-unsafe-webgpu' : '--disable-features=WebGPUService'],
  });
}
