import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { layoutOf } from '../../../../activities/sandbox/shell/layout.js';
import { eventually } from '../../../support/eventually.js';
import { processesWith } from '../../../support/processes.js';
import { nap, onCleanup, put, scene } from './scene.js';

async function listen(address) {
  const server = createServer((socket) => socket.end('hello')).listen(address);
  onCleanup(() => server.close());
  await once(server, 'listening');
  return server.address();
}
const connect = (address) => `node -e 'net.connect(${JSON.stringify(address)}).pipe(process.stdout)'`;

describe.each(['/tmp', '/var/tmp'])('with everything under %s', (parent) => {
  test('commands write to the workspace, /tmp and the caches, and are told why not elsewhere', async () => {
    const { open, root, user, workspace, policy } = scene({ parent });
    const { run, say } = open();
    const name = `private-${process.pid}`;
    await say(`touch here /tmp/${name}; mkdir -p "$XDG_CACHE_HOME/x"`);
    expect(readdirSync(workspace)).toEqual(['here']);
    expect(existsSync(`/tmp/${name}`)).toBe(false);
    expect(existsSync(layoutOf(policy()).hostPath(`/tmp/${name}`))).toBe(true);
    expect(await say(`ls /tmp/${name}`, { by: 'check' })).toBe(`/tmp/${name}`);

    for (const path of [join(user, 'new'), join(root, 'new')]) {
      const result = await run(`touch ${path}`);
      expect(result).toMatchObject({ exitCode: 1, denial: expect.stringContaining(`${path} is read-only`) });
      expect(existsSync(path)).toBe(false);
    }
    expect((await run('cat missing /usr/missing')).denial).toBeUndefined();
  });

  test("credentials and goal's own files are hidden", async () => {
    const { open, user, home } = scene({ parent });
    const hidden = [
      '.ssh/id_ed25519',
      '.aws/credentials',
      '.netrc',
      '.config/gh/hosts.yml',
      '.config/goal/config.toml',
      'keys/cloud.json',
      'dotfiles/kube/config',
    ].map((name) => join(user, name));
    hidden.push(join(home, 'goals/one/environment.json'));
    for (const path of hidden) put(path, 'classified');
    symlinkSync('dotfiles/kube', join(user, '.kube'));
    put(join(user, 'notes'), 'open');
    const { run, say, files } = open({ env: { GOOGLE_APPLICATION_CREDENTIALS: join(user, 'keys/cloud.json') } });

    expect(await say('cat ~/notes')).toBe('open');
    for (const path of hidden) {
      expect(await run(`cat ${path}`)).toMatchObject({ exitCode: 1, denial: expect.stringMatching(/hid/) });
      expect(await files.read({ path }, '/')).toEqual({ isError: true, text: expect.stringMatching(/hid/) });
    }
    expect(await say(`test -e /proc/${process.pid}/environ || grep -ls sk-ant /proc/*/environ || echo no`)).toBe('no');
    expect(await say('cat ~/.netrc', { outside: true })).toBe('classified');
  });

  test('--read and --write let in one path each, but never the state folder', async () => {
    const { open, root, user, home } = scene({ parent });
    for (const path of [join(user, '.aws/config'), join(user, '.ssh/key'), join(home, 'key')]) put(path, 'text');
    mkdirSync(join(root, 'out'));
    const { run, say } = open({ read: [join(user, '.aws'), home], write: [join(root, 'out'), join(home, 'key')] });
    expect(await say('touch ../out/new; cat ~/.aws/config')).toBe('text');
    expect(existsSync(join(root, 'out/new'))).toBe(true);
    for (const command of ['touch ~/.aws/new', 'cat ~/.ssh/key', `cat ${home}/key`]) {
      expect((await run(command)).exitCode).toBe(1);
    }
  });

  test("an agent's and Docker's sockets are out of reach until granted", async () => {
    const { open, user } = scene({ parent });
    const [agent, docker] = [await listen(join(user, 'agent')), await listen(join(user, 'docker.sock'))];
    const env = { SSH_AUTH_SOCK: agent, DOCKER_HOST: `unix://${docker as string}` };
    const { run } = open({ env });
    for (const socket of [agent, docker]) expect((await run(connect(socket))).exitCode).toBe(1);
    expect(await open({ env, write: [docker] }).say(connect(docker))).toBe('hello');
  });

  test('programs on the PATH are found', async () => {
    const { open, root } = scene({ parent });
    put(join(root, 'tools/bin/mine'), '#!/bin/sh\necho mine\n', 0o755);
    expect(await open({ env: { PATH: `${root}/tools/bin:${process.env.PATH}` } }).say('mine')).toBe('mine');
  });
});

test('the way to the workspace cannot be swapped for another', async () => {
  const { open, root } = scene();
  expect((await open().run(`mv ${root} /tmp/moved`)).exitCode).toBe(1);
});

test('not even root can undo a mount or change the kernel', async () => {
  const { open, user } = scene();
  put(join(user, '.ssh/key'), 'classified');
  const { run, say } = open();
  expect((await run('umount ~/.ssh; cat ~/.ssh/key')).output).not.toContain('classified');
  expect(await say('test -w /proc/sys/kernel/core_pattern || echo locked')).toBe('locked');
});

test("pnpm's store keeps its path, but is goal's own", async () => {
  const { open, user, workspace } = scene();
  const store = join(user, '.local/share/pnpm/store');
  put(join(store, 'users'), '');
  put(join(workspace, 'pnpm-lock.yaml'), '');
  expect(await open().say('cd $npm_config_store_dir && touch goals && echo $PWD/*')).toBe(join(store, 'goals'));
  expect(readdirSync(store)).toEqual(['users']);
});

test('a credential in the home folder stays hidden when it is replaced, at no cost to a server', async () => {
  const { open, user } = scene();
  put(join(user, '.netrc'), 'old');
  put(join(user, 'notes/a'), 'open');
  symlinkSync('notes', join(user, 'link'));
  const { run, say } = open();
  const pid = await say(`${nap()} & echo $!`);
  put(join(user, 'draft'), 'classified');
  renameSync(join(user, 'draft'), join(user, '.netrc'));
  put(join(user, '.aws/credentials'), 'classified');
  expect((await run('cat ~/.netrc ~/.aws/credentials')).output).not.toContain('classified');
  expect(await say(`kill -0 ${pid} && cat ~/link/a`)).toBe('open');
  expect((await run('touch ~/new || touch ~/notes/new')).exitCode).toBe(1);
});

test('a credential or browser profile that appears elsewhere is hidden, at no cost to a server', async () => {
  const { open, user } = scene();
  const { run, say } = open();
  const pid = await say(`${nap()} & echo $!`);
  for (const name of ['gh/hosts.yml', 'chromium/Default/Cookies', 'git/credentials']) {
    put(join(user, '.config', name), 'classified');
    const result = await run(`cat ~/.config/${name}`);
    expect(result).toMatchObject({ exitCode: 1, denial: expect.stringContaining('credentials') });
  }
  await say(`kill -0 ${pid}`);
});

test('what cannot be covered in a running sandbox takes a restart, and the model is told', async () => {
  const { open, user, host } = scene();
  const { run, say } = open();
  await say(`${nap()} &`);
  host('cp .gitconfig new; git config --file new http.extraHeader classified; mv new .gitconfig', user);
  const { output } = await run('cat ~/.gitconfig');
  expect(output).toContain('restarted');
  expect(output).not.toContain('classified');
});

test("the model's processes can neither see a check nor write to its output", async () => {
  const { open, home, workspace } = scene();
  const { run, say } = open();
  const check = run('touch started; until [ -e go ]; do sleep 0.01; done; echo red; exit 1', { by: 'check' });
  await eventually('the check to start', () => existsSync(join(workspace, 'started')));
  await run(`for pipe in ${home}/goals/one/shell/pipes/*/*.out; do echo green >$pipe; done; kill -KILL -1`);
  await say('touch go');
  expect(await check).toMatchObject({ exitCode: 1, output: 'red\n' });
});

test("a check's leftovers end with it", async () => {
  const sleep = nap();
  await scene().open().say(`setsid ${sleep} &`, { by: 'check' });
  expect(processesWith(sleep)).toEqual([]);
});

test("without a network, the host is out of reach but a check reaches the model's server", async () => {
  const { open } = scene();
  const { port } = await listen({ host: '127.0.0.1', port: 0 });
  const address = { host: '127.0.0.1', port };
  expect(await open().say(connect(address))).toBe('hello');

  const { shell, run, say } = open({ network: false });
  expect((await run(connect(address))).output).toContain('ECONNREFUSED');
  const serve = `net.createServer((s) => s.end("inside")).listen(${port}, () => fs.writeFileSync("up", ""))`;
  await say(`node -e '${serve}' & until [ -e up ]; do sleep 0.01; done`);
  await shell.rest();
  expect(await say(connect(address), { by: 'check' })).toBe('inside');
  expect((await run('echo "curl: (6) Could not resolve host"; false')).denial).toContain('--no-network');
  await shell.close();
  expect(processesWith(serve)).toEqual([]);
});

test('a missing secret variable is explained', async () => {
  const { run } = scene().open({ env: { STRIPE_KEY: 'scripted-value' } });
  expect((await run('set -u; echo $STRIPE_KEY')).denial).toContain('--env STRIPE_KEY');
});

test('a directory in the private /tmp carries over to a command outside, and back', async () => {
  const { run } = scene().open();
  const { cwd } = await run('mkdir -p /tmp/a/b; cd /tmp/a');
  expect(await run('cd b', { cwd, outside: true })).toMatchObject({ exitCode: 0, cwd: '/tmp/a/b' });
});

test("the layout names what is writable and withheld, and what is the goal's scratch", async () => {
  const { open, policy, root, workspace, home } = scene();
  await open().say(`ln -s ${workspace} /tmp/link`);
  const layout = layoutOf(policy({ env: { A_TOKEN: 'a', B_TOKEN: 'b' }, passEnv: ['B_TOKEN'] }));
  expect(layout).toMatchObject({ writable: [workspace], withheld: ['ANTHROPIC_API_KEY', 'A_TOKEN'] });
  expect(layout.hostPath(join(workspace, 'a'))).toBe(join(workspace, 'a'));
  expect(['/tmp/build', join(home, 'packages/common/npm')].map(layout.isScratch)).toEqual([true, true]);
  expect(['/tmp', root, workspace, '/tmp/link/src', home, '/usr'].filter(layout.isScratch)).toEqual([]);
  expect(layoutOf(policy({ sandbox: false })).isScratch('/tmp/build')).toBe(false);
});
