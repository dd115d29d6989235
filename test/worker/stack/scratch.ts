import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterEach } from '@jest/globals';
import { execa } from 'execa';
import { Stack } from '../../support/stack.js';

export const PROJECT = fileURLToPath(new URL('../../..', import.meta.url));

const cleanUps: (() => unknown)[] = [];

afterEach(async () => {
  const failures = [];
  for (const cleanUp of cleanUps.splice(0).reverse()) {
    await Promise.resolve()
      .then(cleanUp)
      .catch((error) => failures.push(error));
  }
  if (failures.length > 0) throw failures[0];
});

export function afterTest(cleanUp: () => unknown): void {
  cleanUps.push(cleanUp);
}

export function newFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'goal-stack-')));
  afterTest(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function newStack(env?: Record<string, string>): Stack {
  const stack = new Stack(env);
  afterTest(() => stack.dispose());
  return stack;
}

/** Stands for a cluster that only has to be reachable. */
export async function listener() {
  const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  afterTest(() => server.close());
  return { server, address: `127.0.0.1:${server.address().port}` };
}

export function writeScript(path: string, body: string): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path;
}

/** Another installation, with some built files replaced. Gives its `goal` command. */
export function otherInstall(stack: Stack, files: Record<string, string>) {
  const folder = mkdtempSync(join(stack.root, 'install-'));
  for (const name of ['dist', 'package.json']) cpSync(join(PROJECT, name), join(folder, name), { recursive: true });
  symlinkSync(join(PROJECT, 'node_modules'), join(folder, 'node_modules'));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, 'dist', name), content);
  const options = { env: stack.env, extendEnv: false, reject: false };
  return (...args: string[]) => execa(process.execPath, [join(folder, 'dist/cli/main.js'), ...args], options);
}
