import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { checkNotifier } from '../../cli/check-notifier.js';
import { newFolder, writeScript } from '../worker/stack/scratch.js';

function check(line: string): string {
  const [HOME, workspace] = [newFolder(), newFolder()];
  writeScript(join(HOME, 'my bin', 'tell'), 'touch ~/ran');
  writeScript(join(workspace, 'bin', 'planted'), '');
  writeFileSync(join(HOME, 'plain'), '');
  checkNotifier(line, workspace, { HOME, PATH: `${workspace}/bin:/usr/bin:/bin` });
  return existsSync(join(HOME, 'ran')) ? 'ran' : 'passed';
}

test.each([
  'exit 3',
  ': > ran',
  'A=1 B="x y" cat | "cat" | c\\at >> ran',
  'A=1',
  '~/"my bin"/tell now',
  '~/my\\ bin/tell',
  "'./my bin/tell'",
  '"$HOME/my bin/tell"',
  '~root/anything',
  '$(touch ran) now',
  'PATH=/opt/bin absent',
  'PATH=/opt/bin; absent',
  'export PATH=/opt/bin; absent',
  '. ~/.profile; absent',
  'cd /opt && ./absent',
  'absent || cat',
  'command -v absent && absent',
  'if false; then absent; fi',
  'absent() { cat; }; absent',
  'cp plain made; ./made',
  '# only a comment',
])('%s passes, and is not run', (line) => {
  expect(check(line)).toBe('passed');
});

test.each([
  ['absent "$(cat)"', /"absent".*PATH. Install it/],
  ["A=1 'absent' > /dev/null", /"absent"/],
  ['cat | absent', /"absent"/],
  ['absent && cat', /"absent"/],
  ['echo hello; cat; absent &', /"absent"/],
  ['planted', /folders in the workspace/],
  ['./bin/planted', /does not exist.*home folder/],
  ['~/absent', /\/absent, which does not exist/],
  ['~/plain', /chmod \+x/],
])('%s is refused', (line, words) => {
  expect(() => check(line)).toThrow(words);
});
