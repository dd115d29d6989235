import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { factsOf } from '../../../activities/model/catalog.js';
import type { CloudClient } from '../../../activities/model/clouds/client.js';
import { classify } from '../../../activities/model/faults.js';
import { createCloudClient, Provider } from '../../../activities/model/provider.js';
import { streamFrom } from '../../../activities/model/stream.js';
import { withoutModelAccess, withoutModelKey } from '../../../activities/sandbox/secrets/variables.js';
import { assertCloudSetUp, pinnedModels, withFullLoginPaths } from '../../../cli/settings/clouds.js';
import { useScratch } from '../../cli/settings/scratch.js';
import { type CloudAnswer, type Route, startCloud } from '../../support/cloud-gateway.js';
import { ModelServer, text } from '../../support/model/index.js';

const { root, cwd } = useScratch();
let server: ModelServer;
beforeAll(async () => {
  server = await ModelServer.start({ work: text('Hi') });
});
afterAll(() => server.close());

const BEDROCK = { CLAUDE_CODE_USE_BEDROCK: '1', HOME: root };
const VERTEX = { CLAUDE_CODE_USE_VERTEX: 'true', ANTHROPIC_VERTEX_PROJECT_ID: 'team', CLOUD_ML_REGION: 'global' };
const FOUNDRY = { CLAUDE_CODE_USE_FOUNDRY: '1', ANTHROPIC_FOUNDRY_RESOURCE: 'team' };
const AWS_KEYS = { AWS_ACCESS_KEY_ID: 'DUMMY', AWS_SECRET_ACCESS_KEY: 'dummy-secret' };
const DUMMY = { ...AWS_KEYS, CLAUDE_CODE_SKIP_VERTEX_AUTH: '1', ANTHROPIC_FOUNDRY_API_KEY: 'dummy-key' };
const ARN = 'arn:aws:bedrock:us-east-1:1:application-inference-profile/abc';

async function ask(
  route: Route,
  env: object,
  { model = 'claude-opus-5-6', answer = undefined as CloudAnswer | undefined } = {},
) {
  const cloud = await startCloud(route, server.url);
  cloud.intercept = () => answer;
  const client = createCloudClient({ env: { HOME: root, ...cloud.env, ...env } }, cwd) as CloudClient;
  const params = { model, max_tokens: 500, messages: [{ role: 'user' as const, content: 'Go' }] };
  const streamed = await streamFrom(client, params, new AbortController().signal);
  return { ...cloud.requests[0], fault: 'error' in streamed ? classify(streamed.error, 'work', model) : undefined };
}

const lasting = (why: RegExp) => ({ kind: 'lasting', why: expect.stringMatching(why) });

test('every model that the SDK lists has a price and sizes', () => {
  const types = readFileSync('node_modules/@anthropic-ai/sdk/resources/messages/messages.d.ts', 'utf8');
  const models = /type Model =[^;]+/.exec(types)?.[0].match(/claude-[\w-]+/g) ?? [];
  expect(models.length).toBeGreaterThan(20);
  expect(models.filter((model) => !factsOf(model, { models: {} }).price)).toEqual([]);
});

test.each([
  [BEDROCK, 'claude-opus-5-6', 'us.anthropic.claude-opus-5-6', true],
  [{ ...BEDROCK, AWS_REGION: 'ap-south-1' }, 'claude-haiku-4-5', 'apac.anthropic.claude-haiku-4-5-20251001-v1:0', true],
  [{ ...BEDROCK, AWS_REGION: 'sa-east-1' }, 'claude-opus-5-6', 'global.anthropic.claude-opus-5-6', false],
  [{ ...BEDROCK, AWS_REGION: 'us-gov-west-1' }, 'claude-opus-5', 'us-gov.anthropic.claude-opus-5', true],
  [{ ...BEDROCK, ANTHROPIC_BEDROCK_REGION_PREFIX: 'global' }, 'claude-opus-5', 'global.anthropic.claude-opus-5', false],
  [BEDROCK, ARN, ARN, true],
  [VERTEX, 'claude-haiku-4-5-20251001', 'claude-haiku-4-5@20251001', false],
  [{ ...VERTEX, VERTEX_REGION_CLAUDE_HAIKU_4_5: 'us-east5' }, 'claude-haiku-4-5', 'claude-haiku-4-5@20251001', true],
  [FOUNDRY, 'our-opus', 'our-opus', false],
])('%#: a model gets its id on the cloud, and any regional price', (env, model, id, isRegional) => {
  const provider = new Provider({ env }, cwd);
  expect((provider.client as CloudClient).cloud.idOf(model)).toBe(id);
  expect(provider.isRegional(model, { models: {} })).toBe(isRegional);
});

test.each([
  [{ ANTHROPIC_MODEL: 'a', CLAUDE_CODE_USE_BEDROCK: '0' }, {}],
  [{ ...BEDROCK, ANTHROPIC_MODEL: 'sonnet[1m]' }, { model: 'claude-sonnet-5-6' }],
  [{ ...BEDROCK, ANTHROPIC_MODEL: 'a', ANTHROPIC_DEFAULT_OPUS_MODEL: 'b' }, { model: 'a' }],
  [
    { ...FOUNDRY, ANTHROPIC_DEFAULT_OPUS_MODEL: 'a', ANTHROPIC_DEFAULT_HAIKU_MODEL: 'b' },
    { model: 'a', evaluatorModel: 'b' },
  ],
])('%#: pinned models are the defaults, on a cloud only', (env, models) => {
  expect(pinnedModels(env)).toEqual(models);
});

test.each([
  [{ ...BEDROCK, ...VERTEX }, /BEDROCK and CLAUDE_CODE_USE_VERTEX are set/],
  [{ ...BEDROCK, AWS_ACCESS_KEY_ID: 'DUMMY' }, /Set both/],
  [{ ...BEDROCK, AWS_REGION: 'us east' }, /AWS_REGION must be/],
  [{ ...BEDROCK, ANTHROPIC_BEDROCK_BASE_URL: 'localhost:1' }, /BEDROCK_BASE_URL is not a URL/],
  [{ ...BEDROCK, AWS_BEARER_TOKEN_BEDROCK: 'a\nb' }, /line break/],
  [{ ...VERTEX, ANTHROPIC_VERTEX_PROJECT_ID: '' }, /needs a project/],
  [{ ...VERTEX, CLOUD_ML_REGION: ' ' }, /needs a region/],
  [{ CLAUDE_CODE_USE_FOUNDRY: '1' }, /needs a resource/],
  [FOUNDRY, /managed identity.*az login/],
])('%#: a cloud that is not set up is refused', (env, message) => {
  expect(() => assertCloudSetUp(env)).toThrow(message);
});

test.each<[Route, CloudAnswer, object]>([
  ['bedrock', { status: 403, body: { Message: 'not authorized to perform' } }, lasting(/InvokeModelWith.*--model/)],
  [
    'bedrock',
    { status: 400, body: { message: 'The provided model identifier is invalid.' } },
    lasting(/us\.anth.*PREFIX/),
  ],
  ['bedrock', { status: 429, body: { message: 'Too many tokens' } }, { kind: 'passing' }],
  ['bedrock', { exception: 'validationException', message: 'Input is too long' }, { fallback: 'shorten' }],
  ['mantle', { status: 401, body: { error: { message: 'No' } } }, lasting(/Mantle.*AWS_ACCESS_KEY_ID/)],
  [
    'vertex',
    { status: 401, body: [{ error: { message: 'No' } }] },
    lasting(/\(401: No\).*gcloud auth application-default/),
  ],
  ['vertex', { status: 404, body: [{ error: { message: 'No' } }] }, lasting(/Model Garden/)],
  ['foundry', { status: 404, body: { error: { message: 'No' } } }, lasting(/Deploy the model/)],
])('%s, answering %j', async (route, answer, fault) => {
  expect((await ask(route, DUMMY, { answer })).fault).toMatchObject(fault);
});

test('Bedrock gets its older API version for an older model, and for an ARN', async () => {
  const versionFor = async (model: string) => (await ask('bedrock', AWS_KEYS, { model })).body?.anthropic_version;
  expect(await versionFor('claude-haiku-4-5')).toBe('bedrock-2023-05-31');
  expect(await versionFor(ARN)).toBe('bedrock-2023-05-31');
  expect(await versionFor('claude-opus-4-7')).toBe('2026-10-21');
});

test.each<Route>(['bedrock', 'mantle', 'vertex', 'foundry'])(
  "a gateway to %s gets its token, and none of the worker's",
  async (route) => {
    const before = process.env;
    const others = [
      'AWS_BEARER_TOKEN_BEDROCK',
      'ANTHROPIC_FOUNDRY_API_KEY',
      'ANTHROPIC_FOUNDRY_RESOURCE',
      'ANTHROPIC_API_KEY',
    ];
    process.env = {
      ...Object.fromEntries(others.map((name) => [name, 'workers'])),
      ANTHROPIC_CUSTOM_HEADERS: 'X: workers',
    };
    const env = { [`CLAUDE_CODE_SKIP_${route.toUpperCase()}_AUTH`]: '1', ANTHROPIC_AUTH_TOKEN: 'gate' };
    const { headers, fault } = await ask(route, env).finally(() => (process.env = before));
    expect(fault).toBeUndefined();
    expect(headers?.authorization).toBe('Bearer gate');
    expect(JSON.stringify(headers)).not.toMatch(/workers|unsent/);
  },
);

test('the Azure CLI signs in, but never one in the workspace; an expired login says to sign in', async () => {
  const [planted, real] = [join(cwd, 'bin'), join(root, 'bin')];
  const install = (folder: string, script: string) => {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'az'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  };
  install(planted, `echo '{"accessToken":"planted"}'`);
  install(real, `echo '{"accessToken":"entra"}'`);
  const env = { PATH: `${planted}:${real}` };
  expect((await ask('foundry', env)).headers?.authorization).toBe('Bearer entra');
  install(real, 'echo "The refresh token has expired" >&2; exit 1');
  expect((await ask('foundry', env)).fault).toEqual(lasting(/has expired\. Sign in with `az login`/));
});

test("an AWS profile comes from the caller's home, and one that fails says how to sign in", async () => {
  const HOME = join(root, 'caller');
  mkdirSync(join(HOME, '.aws'), { recursive: true });
  writeFileSync(join(HOME, '.aws/credentials'), '[team]\naws_access_key_id=DUMMY\naws_secret_access_key=dummy\n');
  expect((await ask('bedrock', { HOME, AWS_PROFILE: 'team' })).headers?.authorization).toContain('Credential=DUMMY/');
  expect((await ask('bedrock', { HOME, AWS_PROFILE: 'gone' })).fault).toEqual(lasting(/aws sso login --profile gone/));
});

test('a login that is kept in the workspace is not used', async () => {
  const { fault } = await ask('vertex', { GOOGLE_APPLICATION_CREDENTIALS: join(cwd, 'key.json') });
  expect(fault).toEqual(lasting(/points into the workspace/));
  expect(withFullLoginPaths({ ...VERTEX, CLOUDSDK_CONFIG: 'a' }).CLOUDSDK_CONFIG).toBe(join(process.cwd(), 'a'));
});

test("a cloud's model key is never passed on, and its account's keys only with --env", () => {
  const key = { AWS_BEARER_TOKEN_BEDROCK: 'bedrock-key-0123456789abc', COPY: 'bedrock-key-0123456789abc' };
  expect(withoutModelKey({ ...BEDROCK, ...key })).toEqual(BEDROCK);
  expect(withoutModelAccess({ ...BEDROCK, ...AWS_KEYS }, []).AWS_SECRET_ACCESS_KEY).toBe('withheld-by-goal');
  expect(withoutModelAccess({ ...BEDROCK, ...AWS_KEYS }, Object.keys(AWS_KEYS))).toMatchObject(AWS_KEYS);
  expect(withoutModelAccess({ ...key, ...AWS_KEYS }, [])).toEqual({ ...key, ...AWS_KEYS });
});
