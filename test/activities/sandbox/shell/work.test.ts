import { copyFileSync, mkdirSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { findProgram } from '../../../../activities/util/programs.js';
import { eventually } from '../../../support/eventually.js';
import { processesWith } from '../../../support/processes.js';
import { nap, onCleanup, put, scene } from './scene.js';

const HOST = fileURLToPath(new URL('host.ts', import.meta.url));
const NOBODY = 65534;

function startHost(request, options = {}) {
  const host = execa(process.execPath, ['--import', 'tsx', HOST, JSON.stringify(request)], options);
  onCleanup(() => host.kill('SIGKILL'));
  return host;
}

const SERVE = `http.createServer((_, reply) => reply.end("served")).listen(0, "127.0.0.1", function () {
  fs.writeFileSync("/tmp/port", String(this.address().port)) })`;
const WORK = [
  ['echo a >a && git add a && git commit -qm first && git log --format=%an', 'Scratch'],
  ['git worktree add -q /tmp/tree && cd /tmp/tree && git commit -q --allow-empty -m second && echo done', 'done'],
  [
    'npm pack --silent ./library >/dev/null && npm install --silent --offline ./library-1.0.0.tgz && npm test --silent',
    '42',
  ],
  ['npm config get registry', 'https://registry.example/'],
  ['python3 -c "import multiprocessing as m; print(m.Manager().list([1]), m.Pool(1).map(abs, [-2]))"', '[1] [2]'],
  ['python3 -c "import pty; pty.openpty(); print(1)"', '1'],
  [`node -e 'net.createServer().listen(os.tmpdir() + "/s", () => net.connect("/tmp/s", () => process.exit()))'`, ''],
  ['cd "$(mktemp -d)" && diff <(echo a) <(echo a) && cat <<<here', 'here'],
  [`node -e '${SERVE}' & until [ -s /tmp/port ]; do sleep 0.01; done`, ''],
  [
    `node -e 'http.get("http://127.0.0.1:" + process.argv[1], (r) => r.pipe(process.stdout))' $(</tmp/port)`,
    'served',
    'check',
  ],
  ['cat ~/.ssh/key 2>/dev/null || touch ~/new 2>/dev/null || echo confined', 'confined'],
];

/** The user's git replaces the config, which drops its mount. It is put back with the rights of whoever runs the goal. */
const RELOCK = [
  ['sleep 600 & echo $! >/tmp/pid', ''],
  ['git config user.name Other && mkdir -p ~/.config/chromium/Default', '', 'model', true],
  ['kill -0 $(</tmp/pid) && test ! -w .git/config && ls ~/.config/chromium && git config user.name', 'Other'],
];

// Only root can be both.
const users = process.getuid() === 0 ? ['root', 'a plain user'] : ['a plain user'];
const cases = users.flatMap((user) => [true, false].map((network) => ({ user, network })));

test.each(cases)('ordinary work runs as $user, with network: $network', async ({ user: who, network }) => {
  const { policy, root, user, workspace, home, host } = scene();
  host('git init -q');
  put(join(user, '.npmrc'), 'registry=https://registry.example/\nupdate-notifier=false\naudit=false\n');
  for (const name of ['.ssh/key', '.netrc', '.config/other']) put(join(user, name), 'classified');
  put(join(workspace, 'package.json'), JSON.stringify({ scripts: { test: `node -p 'require("library")'` } }));
  put(join(workspace, 'library/package.json'), JSON.stringify({ name: 'library', version: '1.0.0' }));
  put(join(workspace, 'library/index.js'), 'module.exports = 42');

  const uid = process.getuid() === 0 && who !== 'root' ? NOBODY : undefined;
  if (uid) {
    // The bwrap on the PATH may lie where only root can reach.
    mkdirSync(join(home, 'tools/bubblewrap/bin'), { recursive: true });
    copyFileSync(realpathSync(findProgram('bwrap', process.env.PATH)), join(home, 'tools/bubblewrap/bin/bwrap'));
    await execa('chown', ['-R', `${uid}:${uid}`, root]);
  }
  const steps = [...WORK, ...RELOCK];
  const commands = steps.map(([command, , by = 'model', outside = false]) => ({ command, by, outside }));
  const jobs = [{ policy: policy({ network }), commands }];
  const { stdout } = await startHost({ jobs, uid }, { input: '', lines: true });

  const results = stdout.map((line) => JSON.parse(line)).map(({ exitCode, output }) => [exitCode, output.trim()]);
  expect(results).toEqual(steps.map(([, output]) => [0, output]));
  expect(readdirSync(user).sort()).toEqual(['.config', '.gitconfig', '.netrc', '.npmrc', '.ssh']);
});

const PLACES: [name: string, changes: object, purpose: object][] = [
  ['in the sandbox', {}, {}],
  ['in a check', {}, { by: 'check' }],
  ['without a network', { network: false }, {}],
  ['outside the sandbox', {}, { outside: true }],
  ['without a sandbox', { sandbox: false }, {}],
];

test("nothing survives the worker's kill -9, wherever it runs", async () => {
  const places = PLACES.map(([name, changes, purpose]) => {
    const { policy, root } = scene();
    const sleep = nap();
    const command = `trap '' TERM HUP; setsid ${sleep} & env -i ${sleep} & ${sleep}`;
    const sleepers = () => processesWith(sleep).filter((live) => live.command === sleep);
    return { name, root, sleepers, job: { policy: policy(changes), commands: [{ command, ...purpose }] } };
  });
  const host = startHost({ jobs: places.map(({ job }) => job) }, { reject: false });
  for (const { name, sleepers } of places) await eventually(`the command ${name}`, () => sleepers().length === 3);
  host.kill('SIGKILL');
  for (const { name, root, sleepers } of places) {
    await eventually(`all ${name} to end`, () => [...sleepers(), ...processesWith(root)].length === 0);
  }
  expect((await host).signal).toBe('SIGKILL');
});
