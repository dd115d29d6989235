import { join } from 'node:path';
import { probeSandbox } from '../../../../activities/sandbox/shell/probe.js';
import { put, scene } from './scene.js';

test('finds that the sandbox works', async () => {
  expect(await probeSandbox(scene().home, process.env)).toBeUndefined();
});

test('names a missing bwrap, and does not take one from the workspace', async () => {
  const { home, workspace } = scene();
  put(join(workspace, 'bwrap'), '#!/bin/sh\n', 0o755);
  expect(await probeSandbox(home, { PATH: workspace }, workspace)).toMatchObject({ lacksBubblewrap: true });
});

test.each([
  ['bwrap: No permissions to create new namespace', /namespace.*\(bwrap: No permissions/],
  ['bwrap: Unknown option --as-pid-1', /too old/],
])("explains %j from goal's own bwrap", async (complaint, explanation) => {
  const { home } = scene();
  put(join(home, 'tools/bubblewrap/bin/bwrap'), `#!/bin/sh\necho '${complaint}' >&2; exit 1`, 0o755);
  expect((await probeSandbox(home, {})).cause).toMatch(explanation);
});

test('the line for AppArmor allows our bwrap alone, whatever its path', async () => {
  const { root, host } = scene();
  const home = join(root, "it's [my] $HOME");
  const bwrap = join(home, 'tools/bubblewrap/bin/bwrap');
  put(bwrap, "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1", 0o755);
  const { cause, command } = await probeSandbox(home, {});

  expect(cause).toContain('AppArmor');
  expect(host(`sudo() { echo "sudo $*"; cat; }; ${command} </dev/null`).split('\n')).toEqual([
    'sudo tee /etc/apparmor.d/goal-bwrap',
    `abi <abi/4.0>, profile goal-bwrap "${bwrap.replace(/[[\]]/g, '\\$&')}" flags=(unconfined) { userns, }`,
    'sudo apparmor_parser -r /etc/apparmor.d/goal-bwrap',
  ]);
});

test("without bwrap, the line to paste uses this system's package manager", async () => {
  const { home, root } = scene();
  put(join(root, 'bin/apt-get'), '', 0o755);
  const { command } = await probeSandbox(home, { PATH: join(root, 'bin') });
  expect(command).toMatch(/^sudo apt-get update && sudo apt-get install -y bubblewrap/);
});
