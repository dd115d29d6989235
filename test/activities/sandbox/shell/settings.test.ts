import { join } from 'node:path';
import { withoutTokens } from '../../../../activities/sandbox/shell/settings.js';
import { put, scene } from './scene.js';

test.each([
  '//registry.example:4873/:_authToken=classified',
  '; //registry.example/a:b/:_password = classified',
  '_auth=classified',
  '"//registry.example/:_authToken" "classified"',
  '    npmAuthToken: classified',
  'npmAuthIdent: "me:classified"',
  'index-url = https://me:classified@registry.example/simple',
  'token = "classified"',
  'scope = { token = "classified", url = "https://registry.example" }',
  '[url "https://classified@git.example/"]',
  '\textraHeader = Authorization: Bearer classified',
  '\tsmtpPass = classified',
  'signing.password=classified',
  '<server><password>\nclassified\n</password></server>',
])('takes the token out of %j', (line) => {
  expect(withoutTokens(line, [])).not.toContain('classified');
});

test('keeps the settings, and a token that names a variable which was let in', () => {
  const kept =
    'registry=https://registry.example/\n@a:registry=https://a.example/\n[user]\n\temail = a@example.invalid';
  const reference = '//a.example/:_authToken=${NPM_TOKEN}';
  expect(withoutTokens(`${kept}\n${reference}`, [])).toBe(kept);
  expect(withoutTokens(`${kept}\n${reference}`, ['NPM_TOKEN'])).toBe(`${kept}\n${reference}`);
});

test("tools in the sandbox have the user's registries without their tokens", async () => {
  const { open, user } = scene();
  put(join(user, '.npmrc'), 'registry=https://registry.example/\n//registry.example/:_authToken=classified\n');
  put(join(user, '.cargo/config.toml'), '[registries.a]\ntoken = "classified"\n');
  const { say, files } = open({ env: { PIP_INDEX_URL: 'https://me:classified@index.example/simple' } });
  expect((await files.read({ path: '~/.npmrc' }, '/')).text).toBe('1\tregistry=https://registry.example/');
  expect(await say('npm config get registry')).toBe('https://registry.example/');
  expect(await say('cat ~/.npmrc $CARGO_HOME/config.toml; echo $PIP_INDEX_URL')).toBe(
    'registry=https://registry.example/\n[registries.a]\nhttps://index.example/simple',
  );
});
