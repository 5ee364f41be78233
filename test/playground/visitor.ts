/** What a visitor does on the playground's page. */
import type { Page } from 'playwright-core';
import { recordWebm } from '../browser/canvases.js';

export class Visitor {
  constructor(readonly page: Page) {}

  /** Waits until a run has ended, or has begun to animate. */
  async idle() {
    await this.page.waitForSelector('body[aria-busy="false"]');
  }

  async click(button: string) {
    await this.page.click(button);
    await this.idle();
  }

  async write(source: string) {
    await this.page.click('#source .cm-content');
    await this.page.keyboard.press('ControlOrMeta+A');
    await this.page.keyboard.insertText(source);
  }

  async run(source: string, button = '#run') {
    await this.write(source);
    await this.click(button);
  }

  async choose(example: string) {
    await this.page.click(`#gallery a:text-is("${example}")`);
    await this.page.waitForSelector(`#gallery a[aria-current]:text-is("${example}")`);
    await this.idle();
  }

  async text(selector: string) {
    return (await this.page.textContent(selector))!;
  }

  texts(selector: string) {
    return this.page.locator(selector).allTextContents();
  }

  /** The editor's first line. */
  async firstLine() {
    return this.text('#source .cm-line');
  }

  /** The middle row of the picture, as ABGR words. */
  pixels() {
    return this.page.$eval('#picture', (canvas: HTMLCanvasElement) => [
      ...new Uint32Array(canvas.getContext('2d')!.getImageData(0, canvas.height >> 1, canvas.width, 1).data.buffer),
    ]);
  }

  /** The text of all that a run fills in. */
  async results() {
    return (await this.texts('#output, #reason, #verdict, #basis, #lanes .track, #timeline, #total')).join('');
  }

  async recordVideo(colour: string) {
    const bytes = await this.page.evaluate(recordWebm, colour);
    return { name: 'a clip.webm', mimeType: 'video/webm', buffer: Buffer.from(bytes) };
  }
}
