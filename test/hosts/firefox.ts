import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { hosts } from '../../scripts/hosts.mjs';
import type { Project } from '../builds/project.js';

const PREFERENCES = {
  'dom.webgpu.enabled': true,
  'gfx.webgpu.ignore-blocklist': true,
  // It has no business with the network.
  'network.dns.disabled': true,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
  'browser.aboutwelcome.enabled': false,
};

const ISOLATED = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };

/** Gives the default export of a module, which an isolated page in headless Firefox imports. */
export async function importInFirefox<Value>(project: Project, name: string, env: object): Promise<Value> {
  const page = `<script type="module">
    const result = await import('/main.js').then((module) => ({ value: module.default }), (error) => ({ error: error + error.stack }));
    fetch('/', { method: 'POST', body: JSON.stringify(result) });</script>`;
  const server = createServer(async (request, response) => {
    if (request.method === 'POST') server.emit('result', await json(request));
    const isScript = request.url === '/main.js';
    response.writeHead(200, { ...ISOLATED, 'Content-Type': `text/${isScript ? 'javascript' : 'html'}; charset=utf-8` });
    response.end(isScript ? readFileSync(project.path(name)) : page);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  const settings = Object.entries(PREFERENCES).map(([key, value]) => `user_pref("${key}", ${value});`);
  project.write({ 'profile/user.js': settings.join('\n') });
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  // The command may be a script that starts the browser, so its whole group is ended.
  const firefox = spawn(hosts.firefox!, ['--headless', '--no-remote', '--profile', project.path('profile'), address], {
    env: { ...process.env, ...env, HOME: project.root },
    stdio: 'ignore',
    detached: true,
  });
  firefox.on('exit', (code) => server.emit('result', { error: `Firefox exited with ${code}.` }));
  onTestFinished(() => {
    if (firefox.exitCode === null) process.kill(-firefox.pid!, 'SIGKILL');
    server.close().closeAllConnections();
  });
  const [{ value, error }] = await once(server, 'result');
  if (error) throw new Error(error);
  return value;
}
