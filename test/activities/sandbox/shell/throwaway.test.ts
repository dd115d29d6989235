import { copyFileSync, existsSync, mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { openThrowawayShell } from '../../../../activities/sandbox/shell/throwaway.js';
import { findProgram } from '../../../../activities/util/programs.js';
import { eventually } from '../../../support/eventually.js';
import { processesWith } from '../../../support/processes.js';
import { nap, onCleanup, put, scene } from './scene.js';

const BWRAP = realpathSync(findProgram('bwrap', process.env.PATH));
const HOST = fileURLToPath(new URL('throwaway-host.ts', import.meta.url));
const NOBODY = 65534;
const PASSWORD = 'Zq8vLm2xTr9wKp4s';
const COMMIT = 'git init -q && echo one > file && git add -A && git commit -qm first';
/** Like a bwrap from before 0.11. The options come on descriptor 3. */
const OLD_BWRAP = `#!/bin/bash
[ "$1" = --args ] || exec ${BWRAP} "$@"
mapfile -d '' options <&3
for option in "\${options[@]}"; do
  case $option in --overlay*|--tmp-overlay) echo "bwrap: Unknown option $option" >&2; exit 1 ;; esac
done
shift 2
exec ${BWRAP} "\${options[@]}" "$@" 3<&-
`;

async function open({ root, policy }, way, changes = {}) {
  put(join(root, 'old/bwrap'), OLD_BWRAP, 0o755);
  const PATH = way === 'copy' ? `${join(root, 'old')}:${process.env.PATH}` : process.env.PATH;
  const settled = policy({ sandbox: way !== 'unconfined copy', ...changes, env: { PATH, ...changes.env } });
  const { signal } = new AbortController();
  const shell = await openThrowawayShell(settled, signal);
  onCleanup(() => shell.close());
  expect(existsSync(join(settled.folder, 'copy'))).toBe(way !== 'overlay');
  const run = (command, options = {}) =>
    shell.run({ command, by: 'model', cwd: shell.workspace, outside: false, timeoutMs: 50_000, signal, ...options });
  const say = async (command, options) => {
    const result = await run(command, options);
    expect(result).toMatchObject({ exitCode: 0 });
    return result.output.trim();
  };
  return { shell, run, say, folder: settled.folder };
}

const stateOf = ({ host }, ...folders) => host(`find ${folders.join(' ')} -printf '%p %y %m %s %T@\\n' | sort`, '/');

describe.each(['overlay', 'copy', 'unconfined copy'])('%s', (way) => {
  test('builds and serves in the view, and leaves no trace', async () => {
    const place = scene();
    const { workspace, host, policy, root } = place;
    put(join(workspace, '.gitignore'), 'node_modules\n');
    put(join(workspace, 'node_modules/tool/run'), '#!/bin/sh\necho built\n', 0o755);
    put(join(root, 'user/beside'), 'beside');
    host(`${COMMIT}; touch -d '2020-01-02 03:04:05.5 UTC' file node_modules; mkfifo pipe; touch $'caf\\xe9'`);
    host('ln -s file near; ln -s "$PWD/file" far; ln -s ../user/beside out; ln -s nowhere broken');
    put(join(policy().folder, 'upper/crashed'), '');
    put(join(policy().folder, 'tmp/crashed'), '');
    const before = stateOf(place, workspace);

    const { shell, run, say, folder } = await open(place, way);
    expect(shell.workspace).toBe(way === 'unconfined copy' ? join(folder, 'copy') : workspace);
    expect(existsSync(join(folder, 'tmp/crashed'))).toBe(false);
    expect(await say("test ! -e crashed -a -e $'caf\\xe9' && readlink near broken && cat out")).toBe(
      'file\nnowhere\nbeside',
    );
    expect(await say('date -ur file +%F/%T.%1N; date -ur node_modules +%F')).toBe('2020-01-02/03:04:05.5\n2020-01-02');

    const server = nap();
    await say(`node_modules/tool/run > result; echo two > far; rm -r node_modules pipe -f; ${server} & echo $! > pid`);
    expect(await Promise.all([say('cat result file'), say('kill -0 $(cat pid)')])).toEqual(['built\ntwo', '']);
    expect(readFileSync(shell.layout.hostPath(join(shell.workspace, 'result')), 'utf8')).toBe('built\n');
    expect(await say('git commit -qam second && git log --format=%s')).toBe('second\nfirst');
    expect(await say('pwd', { cwd: workspace })).toBe(shell.workspace);
    expect(await say('pwd', { cwd: join(shell.workspace, 'gone') })).toMatch(new RegExp(`\n${shell.workspace}$`));
    await expect(run('true', { outside: true })).rejects.toThrow('nothing outside');
    await eventually('the server to start', () => processesWith(server).length > 0);

    await shell.close();
    expect(processesWith(server)).toEqual([]);
    expect(existsSync(folder)).toBe(false);
    expect(stateOf(place, workspace)).toBe(before);
  });

  test.each([
    ['worktree', 'git worktree add -q ../linked', 'linked'],
    [
      'submodule',
      'git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib part',
      'project/part',
    ],
  ])('leaves the git directory of a %s alone', async (_kind, setUp, path) => {
    const place = scene();
    place.host(`${COMMIT}; ${setUp}`);
    const workspace = join(place.root, path);
    const before = stateOf(place, place.workspace, workspace);
    const { run, say } = await open(place, way, { workspace });
    expect(await say('echo two > file; git status --short')).toBe('M file');
    expect((await run('git commit -qam second')).exitCode === 0).toBe(way === 'unconfined copy');
    expect(stateOf(place, place.workspace, workspace)).toBe(before);
  });
});

describe.each(['overlay', 'copy'])('%s in the sandbox', (way) => {
  test('keeps secrets back, and cannot write where the model can', async () => {
    const place = scene();
    const { root, workspace, user } = place;
    const [granted, inner, socket] = [join(root, 'granted'), join(workspace, 'inner'), join(root, 'socket')];
    for (const folder of [granted, inner]) put(join(folder, 'data'), 'kept');
    const server = createServer();
    await new Promise((resolve) => server.listen(socket, resolve));
    onCleanup(() => server.close());
    put(join(user, '.ssh/key'), 'classified');
    put(join(workspace, 'deep/user/.aws/key'), 'classified');
    put(join(workspace, '.env'), `PORT=1\nDATABASE_URL=postgres://app:${PASSWORD}@db.example.com/app\n`);
    const before = stateOf(place, workspace, granted);

    const env = {
      SERVICE_TOKEN: 'abcdef0123456789',
      GNUPGHOME: join(user, '.ssh'),
      HOME: join(workspace, 'deep/user'),
    };
    // The old bwrap lies in /tmp, and no program is taken from a writable folder.
    const write = [granted, inner, socket, ...(way === 'overlay' ? ['/tmp'] : [])];
    const { run, say, folder } = await open(place, way, { write, env });
    expect(await say(`cat ${granted}/data; test ! -e ${socket}`)).toBe('kept');
    expect((await run(`echo lost > ${granted}/data`)).denial).toMatch(/read-only.*not a defect in the work/);
    await say('echo lost > inner/data && touch deep/new deep/user/new /tmp/own');
    expect(existsSync(join(folder, 'tmp/own'))).toBe(true);
    expect((await run(`cat ~/.aws/key ${user}/.ssh/key`)).output).not.toContain('classified');
    expect(await say('echo "[$SERVICE_TOKEN]"; cat .env')).toMatch(/^\[\]\nPORT=1\n# DATABASE_URL is withheld/);
    expect(
      (await execa('grep', ['-rlE', `${PASSWORD}|classified`, '-D', 'skip', folder], { reject: false })).stdout,
    ).toBe('');
    expect(stateOf(place, workspace, granted)).toBe(before);
  });

  test('keeps what was written when the sandbox restarts, also without a network', async () => {
    const place = scene();
    put(join(place.workspace, 'old'), '');
    const { say } = await open(place, way, { network: false });
    await say(`echo kept > new; rm old; ${nap()} &`);
    put(join(place.workspace, '.env'), `DATABASE_URL=postgres://app:${PASSWORD}@db.example.com/app\n`);
    expect(await say('test ! -e old && cat new')).toMatch(/was restarted.*\nkept$/);
  });
});

test('does not copy a state folder that lies in the workspace', async () => {
  const place = scene();
  const home = join(place.workspace, 'state');
  put(join(home, 'key'), 'classified');
  const { say } = await open(place, 'unconfined copy', { home, folder: join(home, 'audit') });
  expect(await say('ls -A')).toBe('');
});

test('stops copying on the signal, and removes the part that it made', async () => {
  const { policy, host } = scene();
  host('seq 3000 | xargs touch');
  const settled = policy({ sandbox: false });
  const stop = new AbortController();
  const opening = openThrowawayShell(settled, stop.signal);
  while (!existsSync(join(settled.folder, 'copy'))) await new Promise(setImmediate);
  stop.abort(new Error('stopped'));
  await expect(opening).rejects.toThrow('stopped');
  expect(existsSync(settled.folder)).toBe(false);
});

// Only root can give a file to another group.
const isRoot = process.getuid() === 0;
test.each(isRoot ? [false, true] : [false])('works for a plain user (file of another group: %s)', async (isOthers) => {
  const { policy, root, home, host } = scene();
  host('mkdir folder; echo one > folder/file');
  if (isRoot) {
    // The bwrap on the PATH may lie where only root can reach.
    const bwrap = join(home, 'tools/bubblewrap/bin/bwrap');
    mkdirSync(dirname(bwrap), { recursive: true });
    copyFileSync(BWRAP, bwrap);
    host(`chown -R ${NOBODY}:${NOBODY} ${root}; ${isOthers ? 'chgrp 12345 folder/file' : ''}`);
  }
  const command =
    'echo two >> folder/file && cat folder/file && mkdir -p locked/in/it && chmod 0 locked/in && chmod 500 locked';
  const request = { policy: policy(), command, uid: isRoot ? NOBODY : undefined };
  const { stdout } = await execa(process.execPath, ['--import', 'tsx', HOST, JSON.stringify(request)]);
  expect(JSON.parse(stdout)).toMatchObject({ exitCode: 0, output: 'one\ntwo\n', isCopy: isOthers });
  expect(existsSync(request.policy.folder)).toBe(false);
  expect(host('cat folder/file')).toBe('one');
});
