import { readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import {
  encodingOf,
  isEnvFileName,
  joinEntries,
  parseEnvFile,
} from '../../../../activities/sandbox/secrets/env-file.js';
import { accountEntries, secretsInEnvFile } from '../../../../activities/sandbox/secrets/env-secrets.js';
import { layoutOf } from '../../../../activities/sandbox/shell/layout.js';
import { seatbeltProfile } from '../../../../activities/sandbox/shell/seatbelt.js';
import { GITHUB_TOKEN, LIVE_KEY, newPrivateKey, TEST_KEY } from '../../../support/secrets.js';
import { put, scene } from '../shell/scene.js';

const KEY = newPrivateKey();
const ENV = `STRIPE_KEY=${LIVE_KEY}\nPORT=3000\nSTRIPE_TEST_KEY=${TEST_KEY}\n`;

const namesOf = (found: { name: string }[]) => [...new Set(found.map(({ name }) => name))];

test('knows env files by name', () => {
  const names = '.env .env.local .env.production.local prod.env .envrc .envrc.local .env~ .dev.vars'.split(' ');
  expect([...names, '.env.d.ts', 'vite.env.js', 'environment', 'env'].filter(isEnvFileName)).toEqual(names);
});

describe('the kinds of value', () => {
  const sample = `export LIVE='${LIVE_KEY}' # from the dashboard
PORT=3000
NODE_ENV=production
TOKEN_TTL=86400000
SORT_KEY=created_at
AUTH_URL=http://localhost:3000/auth
API_KEY=your-api-key-here
OTHER_SECRET=<fill in>
EXAMPLE_URL=postgres://user:password@db.example.com/app
# Password: ask the team
TEST="${TEST_KEY}"
LOCAL_URL=postgres://app:l0calpass@localhost/app
COMPOSE_URL=postgres://app:l0calpass@db:5432/app
SESSION_SECRET = 8f3a9c41d2e7
REDIS_HOST=127.0.0.1
REDIS_PASSWORD=r3dis-l0cal
REMOTE_URL=postgres://app:shopfront@db.example.com/app
SMTP_HOST=smtp.example.com
SMTP_PASS=mail pass 9
SQL=Server=sql.example.com;Password=s3cr3tsql
# OLD=${GITHUB_TOKEN}
QUOTED="${KEY.pem}"
BARE=${KEY.pem}
ESCAPED=${JSON.stringify(KEY.pem)}
LAST=1`;
  const withheld = ['LIVE', 'REMOTE_URL', 'SMTP_PASS', 'SQL', 'OLD', 'QUOTED', 'BARE', 'ESCAPED'];
  const onlyRedacted = ['TEST', 'LOCAL_URL', 'COMPOSE_URL', 'SESSION_SECRET', 'REDIS_PASSWORD'];

  test.each([
    ['plain', Buffer.from(sample)],
    ['with a BOM and CRLF', Buffer.from(`\ufeff${sample.replaceAll('\n', '\r\n')}`)],
    ['in UTF-16', Buffer.from(`\ufeff${sample}`, 'utf16le')],
    ['in Latin-1, after a stray quote', Buffer.from(`NAME="caf\xe9\n${sample}`, 'latin1')],
  ])('are told apart in a file saved %s', (_, bytes) => {
    const entries = parseEnvFile(bytes.toString(encodingOf(bytes)));
    expect(Buffer.from(joinEntries(entries), encodingOf(bytes))).toEqual(bytes);
    expect(namesOf(accountEntries('.env', entries))).toEqual(withheld);
    expect(namesOf(secretsInEnvFile('.env', entries)).sort()).toEqual([...withheld, ...onlyRedacted].sort());
  });
});

function project(files: Record<string, string>, changes = {}) {
  const place = scene();
  const { workspace, host } = place;
  host('git init -q; echo one > a; git add a; git commit -qm one');
  for (const [name, content] of Object.entries(files)) put(join(workspace, name), content);
  const opened = place.open(changes);
  return {
    ...place,
    ...opened,
    onDisk: (path = '.env') => readFileSync(join(workspace, path), 'utf8'),
    /** Counts lines by a pattern, so that redaction has no part in the answer. */
    liveLines: async (path = '.env') => Number((await opened.run(`grep -c sk_live_ ${path}`)).output),
    write: (path: string, content: string) => opened.files.write({ path, content }, workspace),
    edit: (path: string, old_text: string, new_text: string) =>
      opened.files.edit({ path, old_text, new_text }, workspace),
    read: async (path: string, offset = 1) =>
      (await opened.files.read({ path, offset }, workspace)).text.replace(/^\d+\t/gm, ''),
  };
}

describe('commands', () => {
  test('can neither lose the real file nor store the masked one in git', async () => {
    const { run, say, host, onDisk, liveLines } = project({ '.env': ENV, 'api/.env': ENV });
    await say('echo two > a; git stash -u; git stash pop; git add -A; git commit -qm two; git clean -fd; cp .env copy');
    expect(host('git ls-files')).toBe('a');
    expect(await liveLines('copy')).toBe(0);
    for (const command of ['git clean -fdx', 'rm -rf api', 'cp a .env', 'sed -i s/3000/1/ .env', 'cp a b; mv b .env'])
      expect(await run(command)).toMatchObject({
        denial: expect.stringMatching(/read-only to commands.*STRIPE_KEY.*--env/),
      });
    await say('git add -f .env; mv api moved');
    expect([await liveLines(), await liveLines('moved/.env')]).toEqual([0, 0]);
    expect([onDisk(), onDisk('moved/.env')]).toEqual([ENV, ENV]);
  });

  test('do not get the key from a file that the user makes, changes or replaces later', async () => {
    const { say, workspace, liveLines } = project({});
    await say('true');
    put(join(workspace, 'deep/er/.env.local'), ENV);
    expect(await liveLines('deep/er/.env.local')).toBe(0);
    put(join(workspace, 'deep/er/.env.local'), `${ENV}MORE=1\n`);
    expect(await say('tail -1 deep/er/.env.local')).toBe('MORE=1');
    put(join(workspace, 'draft'), ENV);
    renameSync(join(workspace, 'draft'), join(workspace, 'deep/er/.env.local'));
    expect(await liveLines('deep/er/.env.local')).toBe(0);
  });

  test('are shown no hidden file through a symlink, and a masked one for any other', async () => {
    const { run, user, workspace, liveLines } = project({ 'config/shared': ENV });
    put(join(user, '.aws/credentials'), ENV);
    symlinkSync(join(user, '.aws/credentials'), join(workspace, '.env.aws'));
    symlinkSync('config/shared', join(workspace, '.env'));
    expect((await run('cat .env.aws')).output).not.toContain('PORT');
    expect([await liveLines(), await liveLines('config/shared')]).toEqual([0, 0]);
  });

  test('get a tracked file whole, and any file without the sandbox, but their output is redacted', async () => {
    const tracked = project({ '.env': ENV });
    tracked.host('git add .env');
    for (const { say, liveLines } of [tracked, project({ '.env': ENV }, { sandbox: false })]) {
      expect(await liveLines()).toBe(1);
      expect(await say('head -1 .env')).toBe('STRIPE_KEY=[redacted STRIPE_KEY]');
    }
  });

  test('are denied the whole file by the macOS profile', () => {
    const { policy } = scene();
    const profile = seatbeltProfile(policy(), layoutOf(policy()), '/pipes', [{ path: '/p/.env', access: 'read' }]);
    expect(profile.split('\n').at(-1)).toBe('(deny file-read-data file-write* (literal "/p/.env"))');
  });
});

describe('the file tools', () => {
  test('keep the secret lines, however the model saw them', async () => {
    const content = `${ENV}SIGNING_KEY="${KEY.pem}"\n`;
    const { read, write, say, onDisk } = project({ '.env': content });
    for (const seen of [await read('.env'), await say('cat .env')]) {
      expect(seen).not.toContain(KEY.lines[1]);
      expect(await write('.env', `${seen}\nNEW=1\n`)).toMatchObject({ isError: false });
      expect(onDisk()).toBe(`${content}NEW=1\n`);
    }
    expect((await write('.env', 'PORT=1')).text).toContain('STRIPE_KEY, SIGNING_KEY were kept');
    expect(onDisk()).toBe(`PORT=1\nSTRIPE_KEY=${LIVE_KEY}\nSIGNING_KEY="${KEY.pem}"\n`);
  });

  test('edit other lines byte for byte, with no restart of the sandbox, and refuse to touch a withheld one', async () => {
    const content = `\ufeff${ENV}DB_HOST=db.example.com\nDB_PASSWORD=warehouse\n`.replaceAll('\n', '\r\n');
    const { edit, say, onDisk } = project({ '.env': content });
    await say('sleep 60 > /dev/null 2>&1 &');
    await edit('.env', '[redacted STRIPE_KEY]\nPORT=3000', '[redacted STRIPE_KEY]\nPORT=4000');
    expect(await say('grep PORT .env')).toBe('PORT=4000');
    for (const [from, to] of [
      ['[redacted STRIPE_KEY]', 'other'],
      ['DB_PASSWORD=[redacted DB_PASSWORD]\n', ''],
      ['db.example.com', 'localhost'],
      ['sk_live_4', 'x'],
    ])
      expect(await edit('.env', from, to)).toMatchObject({ isError: true });
    expect(onDisk()).toBe(content.replace('3000', '4000'));
  });

  test('write no placeholder, but leave a file that really has one editable', async () => {
    const real = "expect(shown).toBe('[redacted STRIPE_KEY]');\n";
    const { write, edit, run, onDisk } = project({ '.env': ENV, 'a.test.js': real });
    expect(await write('b', 'key = [redacted STRIPE_KEY]')).toMatchObject({ isError: true });
    expect(await edit('a', 'one', '[redacted TOKEN]')).toMatchObject({ isError: true });
    expect((await run('cat > b <<EOF\n[redacted STRIPE_KEY]\nEOF')).output).toContain('was not run');
    await edit('a.test.js', real, real + real);
    await write('b', '[redacted NO_SECRET_OF_OURS]');
    expect(['a', 'a.test.js', 'b'].map((path) => onDisk(path))).toEqual([
      'one\n',
      real + real,
      '[redacted NO_SECRET_OF_OURS]',
    ]);
  });

  test('show no line of a private key, also from the middle of it', async () => {
    const { read } = project({ 'signing.txt': KEY.pem });
    expect(await read('signing.txt', 3)).toMatch(/^(\+*\[redacted PRIVATE_KEY\]\n){2}-----END/);
  });
});
