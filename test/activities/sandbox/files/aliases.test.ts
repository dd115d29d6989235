import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Reader } from '../../../../activities/sandbox/instructions/reader.js';
import { put, scene } from '../shell/scene.js';

// On a Mac each of these is the guarded file itself. Elsewhere it is another, which must be refused all the same.
test.each(['.SSH/id', '.ſſh/id', '.ẞh/id', '.s\u200csh/id', '.Config/GH/hosts.yml'])(
  '~/%s is hidden from the file tools and from imports',
  async (name) => {
    const { user, workspace, open, policy } = scene();
    put(join(user, name), 'classified');
    expect((await open().files.read({ path: `~/${name}` }, workspace)).text).toMatch(/spelling|credentials/);
    expect(new Reader(policy()).read(join(user, name), false).kind).toBe('refused');
  },
);

test.each(['.GIT/hooks/pre-commit', '.git/HOOKS/pre-commit', '.git/Config', '.git/COMMONDIR'])(
  '%s cannot be written',
  async (path) => {
    const { workspace, open, host } = scene();
    host('git init -q --template=');
    expect((await open().files.write({ path, content: 'planted' }, workspace)).text).toMatch(/spelling|read-only/);
    expect(host('grep -ril planted . || true')).toBe('');
  },
);

test("macOS's second path to every file is refused", async () => {
  const { user, workspace, open } = scene();
  const path = `/System/Volumes/Data${user}/.ssh/id`;
  expect((await open().files.read({ path }, workspace)).text).toMatch(/spelling|credentials/);
});

test('other names keep their case', async () => {
  const { workspace, open } = scene();
  await open().files.write({ path: '.GitHub/Straße.md', content: 'text' }, workspace);
  expect(existsSync(join(workspace, '.GitHub/Straße.md'))).toBe(true);
});
