import { gzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import { redactor, secretNames, withoutModelKey } from '../../../../activities/sandbox/secrets/variables.js';
import { redactPatch } from '../../../../activities/sandbox/secrets/patch.js';
import { redactTyped } from '../../../../activities/sandbox/secrets/typed.js';
import { direnvDiff, GITHUB_TOKEN, LIVE_KEY, newPrivateKey, TEST_KEY } from '../../../support/secrets.js';

describe('a password that is an ordinary word', () => {
  const redact = redactor({ DATABASE_URL: 'postgres://shop:shopfront@localhost/x', DB_PASSWORD: 'warehouse' });

  test.each([
    'import shopfront',
    '/home/me/shopfront/app.py:3: from shopfront.db import warehouse',
    'name = "shopfront"',
    'password = shopfront.settings.password',
    '--- PASS: shopfront',
    'postgres://shopfront@localhost/shopfront',
  ])('stays in %j', (text) => expect(redact(text)).toBe(text));

  test.each([
    'postgres://shop:VALUE@localhost/x',
    'PGPASSWORD=VALUE psql',
    '{"password": "VALUE"}',
    '  POSTGRES_PASSWORD: VALUE',
    'host=db password=VALUE',
    'mysql -pVALUE',
    'curl -u shop:VALUE',
    "CREATE USER shop PASSWORD 'VALUE'",
  ])('goes from %j', (text) => {
    expect(redact(text.replace('VALUE', 'shopfront'))).toBe(text.replace('VALUE', '[redacted DATABASE_URL]'));
  });

  test('so is one that names a folder or a user, but not one that only has letters', () => {
    const env = { PWD: '/srv/shop_v2_app', A_PASSWORD: 'shop_v2_app', B_PASSWORD: 'xkqjzvwplm' };
    expect(redactor(env)('cd /srv/shop_v2_app; xkqjzvwplm')).toBe('cd /srv/shop_v2_app; [redacted B_PASSWORD]');
  });
});

test('tokens and private keys of well-known forms go, though no variable has them', () => {
  const redact = redactor({});
  expect(redact(`${LIVE_KEY} "a\\n${GITHUB_TOKEN}" k%3D${TEST_KEY}`)).toBe(
    '[redacted TOKEN] "a\\n[redacted TOKEN]" k%3D[redacted TOKEN]',
  );
  const { pem, lines } = newPrivateKey();
  for (const text of [pem, JSON.stringify(pem), pem.replace(/^/gm, '+'), pem.replace(/^/gm, 'key.pem:1:')]) {
    expect(lines.filter((line) => redact(text).includes(line.slice(4, 30)))).toEqual([]);
    expect(redact(text).split('\n')).toHaveLength(text.split('\n').length);
  }
  const code = `if (pem.startsWith('-----BEGIN PRIVATE KEY-----')) parsePkcs8PrivateKey(pem); // sk_live_${'x'.repeat(24)}`;
  expect(redact(code)).toBe(code);
});

test.each([
  'curl -H "Authorization: Bearer VALUE" localhost',
  "curl -H 'X-Api-Key: VALUE' localhost",
  'deploy --token=VALUE',
  'deploy --api-key "VALUE" --fast',
  'PASSWORD=VALUE npm test',
  "DB_PASSWORD='VALUE' npm test",
  'ARGS="--token=VALUE" make',
  'psql postgres://app:VALUE@localhost/app',
  'curl "localhost/health?a=1&access_token=VALUE&b=2"',
  'curl -s -u me:VALUE localhost',
  'curl -d \'{"password": "VALUE"}\' localhost',
  'mysql -P3306 -pVALUE app',
])('a secret typed into %j goes', (command) => {
  const shown = redactTyped(command.replace('VALUE', 'f00dfeed42'));
  expect(shown).toBe(command.replace('VALUE', '[redacted SECRET]'));
  expect(redactTyped(shown)).toBe(shown);
});

test.each([
  'jest --pass-with-no-tests src/auth',
  'curl -H "Authorization: Bearer $TOKEN" --key client.pem localhost',
  'TOKEN=$(rm -rf data) TOKEN_TTL=3600 PGPASSWORD=postgres make',
  'deploy --token-file ./secrets/token --no-password tests',
  'Authorization: required for all routes',
])('%j has none', (command) => expect(redactTyped(command)).toBe(command));

test('a variable that holds a copy of a secret is secret, however it is packed', () => {
  const token = 'deploy-7f3a9c41d2';
  const copies = {
    ALIAS: `--with ${token}`,
    BASE64: Buffer.from(token).toString('base64'),
    DIRENV_DIFF: direnvDiff({ A: 'b' }),
    GZIP: `v1:${gzipSync(`\x81\xa1x${token}`).toString('base64')}`,
    HEX: Buffer.from(token).toString('hex'),
    OLDER: direnvDiff({ GONE_TOKEN: 'no variable has this' }),
    _ModuleTable001_: 'X01vZHVsZVRhYmxlXz17',
    __MISE_DIFF: 'eAFrXpyfk9Kw',
    __shadowenv_data: '00000000:{}',
  };
  const others = { PATH: '/usr/local/bin:/usr/bin', LS_COLORS: 'rs=0:di=01;34', THEME: direnvDiff({ COLOR: 'blue' }) };
  expect(secretNames({ ...copies, ...others, Z_TOKEN: token })).toEqual([...Object.keys(copies), 'Z_TOKEN'].sort());
  expect(redactor(copies)(copies.OLDER)).toBe('[redacted OLDER]');
  expect(withoutModelKey({ ANTHROPIC_API_KEY: token, DIRENV_DIFF: direnvDiff({ A: token }) })).toEqual({});
});

test('a patch loses values that the workspace no longer has, and a secret that its cut went through', () => {
  const text = '--- a/.env\n+++ b/.env\n@@ -1,2 +1,2 @@\n PORT=3000\n-APP_SECRET=0ld5ecr3t9\n+APP_SECRET=n3w5ecr3t7\n';
  expect(redactPatch({ path: 'api/.env', text, cut: false }, String)).toBe(
    text.replace(/\w+5ecr3t\d/g, '[redacted APP_SECRET]'),
  );
  expect(redactPatch({ path: 'a.js', text: `+key = ${LIVE_KEY.slice(0, 20)}`, cut: true }, String)).toBe('+key = ');
});

test('time grows with the length of the text, whatever is in it', () => {
  const redact = redactor({ A_PASSWORD: 'shopfront', B_TOKEN: 'deploy-7f3a9c41d2' });
  const pieces = [
    'a',
    'eyJ',
    '-eyJ',
    '://a:',
    'token=',
    'TOKEN="',
    'curl ',
    '=shopfront',
    '-----BEGIN PRIVATE KEY-----',
    ' ',
  ];
  for (const piece of pieces) {
    // Processor time, since a busy machine stretches the time on the clock.
    const before = process.cpuUsage();
    redactTyped(redact(piece.repeat(500_000 / piece.length)));
    expect([piece, process.cpuUsage(before).user < 3e6]).toEqual([piece, true]);
  }
});
