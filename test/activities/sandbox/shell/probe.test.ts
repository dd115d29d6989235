import { join } from 'node:path';
import { probeSandbox } from '../../../../activities/sandbox/shell/probe.js';
import { put, scene } from './scene.js';

test('finds that the sandbox works', async () => {
  expect(await probeSandbox(scene().home, process.env)).toBeUndefined();
});

test('names a missing bwrap, and does not take one from the workspace', async () => {
  const { home, workspace } = scene();
  put(join(workspace, 'bwrap'), '#!/bin/sh\n', 0o755);
  expect(await probeSandbox(home, { PATH: workspace }, workspace)).toContain('bwrap is not installed');
});

test.each([
  ['bwrap: No permissions to create new namespace', /namespace.*\(bwrap: No permissions/],
  ['bwrap: Unknown option --as-pid-1', /too old/],
])("explains %j from goal's own bwrap", async (complaint, explanation) => {
  const { home } = scene();
  put(join(home, 'tools/bubblewrap/bin/bwrap'), `#!/bin/sh\necho '${complaint}' >&2; exit 1`, 0o755);
  expect(await probeSandbox(home, {})).toMatch(explanation);
});
