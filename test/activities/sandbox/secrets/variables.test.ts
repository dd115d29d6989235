import fc from 'fast-check';
import { redactor, secretNames, withoutModelKey } from '../../../../activities/sandbox/secrets/variables.js';

const namesAmong = (names) => secretNames(Object.fromEntries(names.map((name) => [name, 'value'])));

test('knows secrets by name', () => {
  const names = `ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_CUSTOM_HEADERS AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY
    DB_PASS GH_TOKEN MYSQL_PWD OPENAI_APIKEY PGPASSWORD SENTRY_DSN SLACK_WEBHOOK_URL STRIPE_KEY TEMPORAL_API_KEY
    TEMPORAL_GRPC_META_X TEMPORAL_TLS_CLIENT_KEY_DATA npm_config__authToken`.split(/\s+/);
  expect(namesAmong(names)).toEqual(names);
});

test('leaves ordinary names', () => {
  const names = `PATH PWD OLDPWD GIT_AUTHOR_NAME GIT_CONFIG_KEY_0 SSH_AUTH_SOCK TOKENIZERS_PARALLELISM MAX_TOKENS KEYMAP
    ANTHROPIC_BASE_URL TEMPORAL_ADDRESS STRIPE_PUBLISHABLE_KEY XDG_SESSION_ID GIT_ASKPASS`.split(/\s+/);
  expect(namesAmong(names)).toEqual([]);
});

test.each([
  ['postgres://app:pw@db.example/app', true],
  ['redis://:pw@db.example', true],
  ['Server=db;Password=pw', true],
  ['https://a.example/?token=abc', true],
  [`ghp_${'a'.repeat(36)}`, true],
  ['-----BEGIN PRIVATE KEY-----\nabc', true],
  ['postgres://app@localhost:5432/app', false],
  ['https://a.example:8080/@scope/name', false],
  ['ssh://git@git.example/a', false],
])('by its value, %j is secret: %s', (value, isSecret) => {
  expect(secretNames({ X: value })).toEqual(isSecret ? ['X'] : []);
});

test('the model key goes under any name', () => {
  const key = 'scripted-key-0123456789';
  const env = { ANTHROPIC_API_KEY: key, ALIAS: key, ARGS: `--key ${key}`, GH_TOKEN: 'other' };
  expect(withoutModelKey(env)).toEqual({ GH_TOKEN: 'other' });
  expect(withoutModelKey({ ANTHROPIC_API_KEY: 'x', A: 'x' })).toEqual({ A: 'x' });
});

test('redacts values, their encodings, passwords in addresses and single lines of keys', () => {
  const redact = redactor({
    A_TOKEN: 'a+b/c"d$&efg',
    DATABASE_URL: 'postgres://app:hunter2hunter2@db.example/app',
    TLS_KEY: '-----BEGIN PRIVATE KEY-----\nAAAABBBBCCCCDDDD\nEEEEFFFFGGGGHHHH\n-----END PRIVATE KEY-----',
  });
  expect(redact('a+b/c"d$&efg a+b/c\\"d$&efg a%2Bb%2Fc%22d%24%26efg')).toBe(
    Array(3).fill('[redacted A_TOKEN]').join(' '),
  );
  expect(redact('pw=hunter2hunter2, EEEEFFFFGGGGHHHH')).toBe('pw=[redacted DATABASE_URL], [redacted TLS_KEY]');
});

test('leaves commonplace values, unless one is the model key', () => {
  const url = 'postgres://postgres:postgres@localhost/app';
  const env = { PGPASSWORD: 'postgres', A_KEY: 'password', B_AUTH: 'true', C_KEY: '/etc/app/key', URL: url };
  const text = Object.values(env).join(' ');
  expect(redactor(env)(text)).toBe(text);
  expect(redactor({ ANTHROPIC_API_KEY: 'placeholder' })('placeholder')).toBe('[redacted ANTHROPIC_API_KEY]');
});

test('redacting twice changes nothing, even where a secret is part of a label', () => {
  const env = { A_TOKEN: 'redacted', LONG_SECRET: 'LONG_SECRET', B_TOKEN: 'abcdefgh', C_TOKEN: 'abcdefghij' };
  const redact = redactor(env);
  const property = fc.property(fc.array(fc.constantFrom(...Object.values(env), '[', ']', ' ', 'ij')), (parts) => {
    const once = redact(parts.join(''));
    expect(redact(once)).toBe(once);
    expect(once).not.toContain('abcdefgh');
  });
  fc.assert(property, { seed: 1 });
});

test('copes with a huge value', () => {
  const value = Array.from({ length: 20_000 }, (_, index) => index).join('');
  expect(redactor({ A_KEY: value })(value)).not.toMatch(/\d{8}/);
});
