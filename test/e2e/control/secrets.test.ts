import { generateKeyPairSync } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { direnvDiff, GITHUB_TOKEN, LIVE_KEY, TEST_KEY } from '../../support/secrets.js';
import { askUser, bash, edit, met, read, type Scenario, turns, useStack, write } from '../../support/e2e.js';

const scenario = useStack('shared');

const resultsOf = ({ stack }: Scenario, id: string) =>
  stack
    .journalOf(id)
    .flatMap(({ type, role, content }) => (type === 'result' && role === 'work' ? [content[0].text] : []));

/** All that people are shown of a goal. */
async function shownBy({ goal, stack }: Scenario): Promise<string> {
  const runs = await Promise.all([goal('logs', '--json'), goal('report', '--json'), goal('status', '--json')]);
  return JSON.stringify([runs.map(({ stdout }) => stdout), stack.logs()]);
}

function databaseOf({ stack }: Scenario): string {
  const folder = join(stack.home, 'stack');
  const files = readdirSync(folder).filter((name) => name.startsWith('temporal.db'));
  // The write-ahead log is read first, since the server may move its pages into the database meanwhile.
  return files
    .sort()
    .reverse()
    .map((name) => readFileSync(join(folder, name), 'latin1'))
    .join('');
}

test("a private key's lines are redacted without its header too", async () => {
  const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs8', format: 'pem' });
  const commands = ['tail -n 5 certs/key.pem', 'sed -n 4,6p certs/key.pem', 'grep -rn A certs'];
  const user = await scenario({
    files: { '.gitignore': 'certs\n' },
    work: turns(commands.map((command) => bash(command))),
  });
  user.workspace.write({ 'certs/key.pem': String(key) });
  const { id } = await user.finish('it is done');

  expect(resultsOf(user, id)).toEqual(commands.map(() => expect.stringContaining('[redacted')));
  const seen = JSON.stringify(user.model.requests.map(({ body }) => body)) + (await shownBy(user));
  expect(
    String(key)
      .split('\n')
      .filter((line) => line.length === 64 && seen.includes(line.slice(20, 44))),
  ).toEqual([]);
});

test("the model's input is used as it came, and no placeholder is written", async () => {
  const url = 'postgres://shopfront:shopfront@localhost/x';
  const user = await scenario({
    env: { DATABASE_URL: url },
    files: { 'shopfront/settings.py': `URL = "${url}"\n` },
    work: turns([
      write('main.py', 'import shopfront\n'),
      bash('cd shopfront'),
      read('settings.py'),
      write('copy.py', 'URL = "[redacted DATABASE_URL]"'),
      bash('echo "[redacted DATABASE_URL]" > copy.py'),
      bash(`echo ${GITHUB_TOKEN} ${url} > typed`),
    ]),
  });
  const { id, state } = await user.finish('it is done');

  expect(state).toBe('met');
  expect(user.workspace.read('main.py')).toBe('import shopfront\n');
  expect(user.workspace.read('shopfront/typed')).toBe(`${GITHUB_TOKEN} ${url}\n`);
  expect(user.workspace.has('shopfront/copy.py')).toBe(false);
  expect(resultsOf(user, id).slice(1, 3)).toEqual([
    `[exit code 0]\n[now in ${user.workspace.path}/shopfront]`,
    '1\tURL = "postgres://shopfront:[redacted DATABASE_URL]@localhost/x"',
  ]);
  expect(JSON.stringify(user.model.requestsOf('work').at(-1)?.body)).toContain(`echo ${GITHUB_TOKEN} ${url}`);
  const sentOn = JSON.stringify(user.model.requestsOf('verdict').map(({ body }) => body)) + (await shownBy(user));
  expect(sentOn).toContain('import shopfront');
  expect([GITHUB_TOKEN, url].filter((secret) => sentOn.includes(secret))).toEqual([]);
});

test('secrets of env files and packed variables reach no model, log or report', async () => {
  const [remote, local, later, packed] = ['r3m0te-Pa55w', 'l0cal-Pa55w', 'l4ter-5ecr3t', 'p4cked-t0k3n'];
  const env = `STRIPE_KEY=${LIVE_KEY}\nSTRIPE_TEST_KEY=${TEST_KEY}\nPORT=3000\nDB=postgres://a:${local}@localhost/a\n`;
  const user = await scenario({
    env: { A_TOKEN: packed, DIRENV_DIFF: direnvDiff({ A_TOKEN: packed }) },
    files: { '.gitignore': '/.env\n' },
    work: turns([
      bash('grep -rn STRIPE_ .; cat api/prod.env'),
      bash('. ./.env; . api/prod.env; echo "$STRIPE_KEY|$STRIPE_TEST_KEY|$DB|$PROD|$GH|$DIRENV_DIFF" > .git/got'),
      bash('echo DEBUG=1 >> .env'),
      read('.env'),
      edit('.env', 'PORT=3000', 'PORT=4000'),
      read('api/prod.env'),
      edit('api/prod.env', 'DEBUG=0', 'DEBUG=1'),
      () => {
        user.workspace.write({ 'web/.env.local': `SESSION_SECRET=${later}\n` });
        return bash('cut -d= -f2 web/.env.local');
      },
    ]),
  });
  const prod = `PROD=postgres://a:${remote}@db.example.com/a\nDEBUG=0\nGH=${GITHUB_TOKEN}\n`;
  user.workspace.write({ '.env': env, 'api/prod.env': prod });

  const started = await user.goal('start', 'it is done', '--env', 'GH', '--wait');
  const { id } = await user.status();

  expect(started).toMatchObject({ exitCode: 0, stderr: expect.not.stringContaining('--env') });
  expect(started.stdout).toMatch(/Withheld .*DIRENV_DIFF\n +STRIPE_KEY in \.env\n +PROD in api\/prod\.env\n/);
  expect(readFileSync(join(user.workspace.path, '.git/got'), 'utf8')).toBe(
    `|${TEST_KEY}|postgres://a:${local}@localhost/a||${GITHUB_TOKEN}|\n`,
  );
  expect(resultsOf(user, id)[2]).toMatch(/\.env is read-only to commands.*STRIPE_KEY/);
  expect(resultsOf(user, id)[3]).toContain('PORT=3000');
  expect(user.workspace.read('.env')).toBe(env.replace('3000', '4000'));
  expect(user.workspace.read('api/prod.env')).toBe(prod.replace('DEBUG=0', 'DEBUG=1'));
  expect(JSON.stringify(user.model.requestsOf('verdict')[0].body)).toContain('+DEBUG=1');
  const everything = JSON.stringify([
    user.model.requests.map(({ body }) => body),
    await shownBy(user),
    databaseOf(user),
  ]);
  const secrets = [LIVE_KEY, TEST_KEY, GITHUB_TOKEN, remote, local, later, packed];
  expect(secrets.filter((secret) => everything.includes(secret))).toEqual([]);
  expect((await user.goal('diff')).stdout).toContain(` GH=${GITHUB_TOKEN}`);

  user.model.script.work = turns([]);
  expect((await user.start('again')).withheld).toMatchObject({
    files: [
      { path: '.env', names: ['STRIPE_KEY'] },
      { path: 'api/prod.env', names: ['PROD', 'GH'] },
    ],
  });
});

test('no typed secret reaches Temporal, and prune deletes every run', async () => {
  const secrets = ['f1rst-t0k3n', 's3cond-t0k3n', 'b34rer-t0k3n', 'url-pa55w0rd', 'am3nded-t0k3n', GITHUB_TOKEN];
  const [first, second, bearer, password, amended] = secrets;
  const checks = [
    `PASSWORD=${first} sh check.sh`,
    `PASSWORD=${second} sh check.sh`,
    `: -H "Authorization: Bearer ${bearer}" postgres://a:${password}@localhost/a ${GITHUB_TOKEN}`,
  ];
  const user = await scenario({
    files: { 'check.sh': 'echo "$PASSWORD" | tee -a .git/ran\n' },
    work: turns([askUser(`Is ${GITHUB_TOKEN} right?`), bash('true')]),
    verdict: met({ reason: `It took ${amended}.` }),
  });
  const { goal, stack, until } = user;
  const { id } = await user.finish('prunable-condition', ...checks.flatMap((check) => ['--check', check]));
  expect(readFileSync(join(user.workspace.path, '.git/ran'), 'utf8')).toBe(`${first}\n${second}\n`);
  await goal('clear');
  await goal('resume');
  await until('needs_answer');
  await goal('amend', '--check', `true --token=${amended}`);
  await until('met');

  const client = await stack.temporal();
  const runs = async (workflowId: string) => {
    const found = [];
    for await (const { runId } of client.workflow.list({ query: `WorkflowId = "${workflowId}"` })) found.push(runId);
    return found;
  };
  await client.workflow.getHandle(id).result();
  const runIds = await user.eventually('both runs', async () => (await runs(id)).length === 2 && runs(id));
  const stored = databaseOf(user) + (await shownBy(user));
  expect(databaseOf(user)).toContain('PASSWORD=[redacted SECRET] sh check.sh');
  expect(secrets.filter((secret) => stored.includes(secret))).toEqual([]);

  expect((await goal('prune', id, '--yes')).stderr).not.toContain('still has');
  for (const runId of runIds || [])
    await expect(client.workflow.getHandle(id, runId).fetchHistory()).rejects.toThrow(/not found|Failed to/i);
});
