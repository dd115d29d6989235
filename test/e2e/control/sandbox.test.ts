import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import {
  API_KEY,
  askUser,
  bash,
  httpError,
  inOrder,
  linesOf,
  read,
  turns,
  useSteering,
  wait,
  write,
} from '../../support/steered.js';

const scenario = useSteering('shared');
const TOKEN = 'deploy-token-7f3a9c41d2';

/** What the goal could do, and from where: a command, a wait, a check and the file tools. */
test.concurrent.each([
  ['no flag', [], { variable: false, key: false, folder: false, network: true }],
  [
    '--env, --read and --write',
    ['--env', 'DEPLOY_TOKEN', '--read', 'KEYS', '--write', 'FOLDER'],
    { variable: true, key: true, folder: true, network: true },
  ],
  ['--no-network', ['--no-network'], { variable: false, key: false, folder: false, network: false }],
  ['--no-sandbox', ['--no-sandbox'], { variable: false, key: true, folder: true, network: true }],
])('%s bounds commands, waits, checks and file tools alike', async (_, flags, can) => {
  const probe = 'sh probe.sh';
  const user = await scenario({
    env: { DEPLOY_TOKEN: TOKEN },
    work: turns([bash(probe), wait(60, { until: probe }), () => read(key), () => write(join(folder, 'by-tool'), '')]),
  });
  // A home of its own, since a new ~/.ssh would change the sandbox of every other goal on the stack.
  user.env.HOME = user.elsewhere();
  const [keys, folder] = [join(user.env.HOME, '.ssh'), user.elsewhere()];
  const key = join(keys, 'id_test');
  mkdirSync(keys, { recursive: true });
  writeFileSync(key, 'stand-in key\n');
  const tests = {
    variable: 'test -n "$DEPLOY_TOKEN"',
    key: `grep -q stand-in ${key}`,
    folder: `test -e ${folder}/marker && touch ${folder}/by-command`,
    network: `bash -c ': < /dev/tcp/127.0.0.1/${new URL(user.model.url).port}'`,
    modelKey: 'test -n "$ANTHROPIC_API_KEY"',
  };
  writeFileSync(join(folder, 'marker'), '');
  const lines = Object.entries(tests).map(([name, line]) => `${line} 2>/dev/null && printf '${name} '`);
  user.workspace.write({ 'probe.sh': `(${lines.join('\n')}\necho) >> found\n` });

  await user.start('--check', probe, ...flags.map((flag) => ({ KEYS: keys, FOLDER: folder })[flag] ?? flag));
  await user.reach('met');
  const expected = Object.entries(can).flatMap(([name, allowed]) => (allowed ? `${name} ` : []));
  expect(linesOf(join(user.workspace.path, 'found'))).toEqual(Array(4).fill(expected.join('')));
  expect(user.results()[2].includes('stand-in key')).toBe(can.key);
  expect(existsSync(join(folder, 'by-tool'))).toBe(can.folder);
});

test.concurrent('outside_sandbox needs approval, and has the secret variables but never the model key', async () => {
  const command = 'echo "${DEPLOY_TOKEN:+token} ${ANTHROPIC_API_KEY:+key}" > found';
  const user = await scenario({
    env: { DEPLOY_TOKEN: TOKEN },
    work: turns([bash(command, { outside_sandbox: true })]),
  });
  await user.start('it is done');
  expect((await user.approval(1)).pending).toMatchObject({ category: 'Sandbox', outsideSandbox: true });
  await user.order('approve');
  expect(await user.reach('met')).toMatchObject({ aftermath: { outside: [command] } });
  expect(user.workspace.read('found')).toBe('token \n');
});

test("no secret reaches Temporal, the logs, the goal's folder, the report or the model", async () => {
  const leak = 'echo $DEPLOY_TOKEN';
  const steps = [bash(`${leak}; seq 50000; ${leak}`), wait(60, { until: leak }), read('notes'), askUser('Which one?')];
  const user = await scenario({
    env: { DEPLOY_TOKEN: TOKEN },
    files: { notes: `${TOKEN} ${API_KEY}\n`, 'AGENTS.md': `Use ${TOKEN}.\n` },
    work: inOrder(httpError(401, { message: `Bad key ${API_KEY}` }), turns([...steps, bash(`${leak} >> notes`)])),
  });
  const id = await user.start(`${TOKEN} works`, '--env', 'DEPLOY_TOKEN', '--check', leak);
  await user.reach('blocked');
  await user.order('resume');
  await user.reach('needs_answer');
  // Paused, or the answer could let the goal reach its verdict before the amendment.
  await user.order('pause');
  await user.order('say', `Take ${TOKEN}`);
  await user.order('amend', '--condition', `${TOKEN} still works`);
  await user.order('resume');
  await user.reach('met');

  const handle = (await user.stack.temporal()).workflow.getHandle(id);
  await handle.result();
  const folder = user.stack.folderOf(id);
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
  const places = {
    ...user.stack.logs(),
    ...Object.fromEntries(
      files.map(({ parentPath, name }) => [join(parentPath, name), readFileSync(join(parentPath, name), 'utf8')]),
    ),
    history: JSON.stringify(await handle.fetchHistory(), (_, value) =>
      typeof value?.data === 'string' || value?.type === 'Buffer'
        ? Buffer.from(value.data, 'base64').toString()
        : value,
    ),
    requests: JSON.stringify(user.model.requests.map(({ body }) => body)),
    report: (await user.goal('report')).stdout,
    transcript: (await user.goal('logs')).stdout,
    id,
  };
  const holding = (text: string) => Object.keys(places).filter((name) => places[name].includes(text));
  expect(holding('[redacted DEPLOY_TOKEN]')).toEqual(expect.arrayContaining(['history', 'requests', 'transcript']));
  expect([...holding('deploy-token'), ...holding(API_KEY)]).toEqual([]);
});
