// Finds Chromium or Chrome for the tests.
import { existsSync } from 'node:fs';

const USUAL_PLACES = [
  '/usr/bin/chromium',
  '/usr/bin/google-chrome',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  'C:/Program Files/Google/Chrome/Application/chrome.exe',
];

const named = process.env.RUNWIDE_CHROMIUM;

/** `undefined` if there is none. */
export const browserPath = (named ? [named] : USUAL_PLACES).find((path) => existsSync(path));
