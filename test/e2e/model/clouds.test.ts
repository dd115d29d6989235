import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { billedUsd } from '../../support/bills.js';
import { type Route, startCloud } from '../../support/cloud-gateway.js';
import { bash, met, turns, useStack } from '../../support/e2e.js';

const scenario = useStack('shared');

const SECRET = 'dummy0Secret1Of2The3Cloud4Account5xyzABCD';
const NO_FORMAT = { status: 400, body: { error: { message: 'structured_outputs not supported in your workspace.' } } };

/** The shell keeps its Anthropic key and base URL, which a cloud must not use. */
async function userOn(route: Route) {
  const look = bash(
    'env > seen; cat "$AWS_SHARED_CREDENTIALS_FILE" "$GOOGLE_APPLICATION_CREDENTIALS" >> seen; cat leak',
  );
  const user = await scenario({ files: { leak: SECRET }, work: turns([look]), audit: met() });
  const cloud = await startCloud(route, user.model.url);
  const home = mkdtempSync(join(user.stack.root, 'cloud-'));
  Object.assign(user.env, cloud.env);

  const meetGoal = async (surcharge: number) => {
    await user.goal('start', '--wait', 'it is done');
    const { state, reason, usage } = await user.status();
    expect({ state, reason }).toMatchObject({ state: 'met' });
    expect(user.model.requests.map(({ kind }) => kind).sort()).toEqual([
      'audit',
      'criteria',
      'verdict',
      'work',
      'work',
    ]);
    expect(user.workspace.read('seen')).not.toMatch(new RegExp(`${SECRET}|external_account`));
    expect(JSON.stringify(cloud.requests)).not.toContain('sk-ant-');
    const bills = user.model.bills.map((bill) => ({ ...bill, model: bill.model.replace(/.*anthropic\./, '') }));
    expect(usage.costUsd).toBeCloseTo(billedUsd(bills) * surcharge, 9);
    return [...new Set(user.model.bills.map(({ model }) => model))].sort();
  };
  const sent = (header: string) => [...new Set(cloud.requests.map(({ headers }) => headers[header]))];
  return { user, cloud, home, meetGoal, sent };
}

async function onBedrock() {
  const { user, cloud, home, meetGoal, sent } = await userOn('bedrock');
  const [config, credentials] = [join(home, 'config'), join(home, 'credentials')];
  writeFileSync(config, '[default]\nregion = us-west-2\n[profile team]\nregion = eu-west-1\n');
  const save = (id: string) =>
    writeFileSync(credentials, `[team]\naws_access_key_id=${id}\naws_secret_access_key=${SECRET}\n`);
  Object.assign(user.env, { AWS_CONFIG_FILE: config, AWS_PROFILE: 'team', AWS_SHARED_CREDENTIALS_FILE: credentials });
  save('FIRST');
  cloud.intercept = ({ headers, body }) => {
    if (body.output_config?.format) return { status: 400, body: { message: 'output_config.format: Extra inputs' } };
    if (user.model.requestsOf('work').length === 0 || headers.authorization?.includes('SECOND')) return undefined;
    save('SECOND');
    return { status: 403, body: { message: 'The security token included in the request is expired' } };
  };

  expect(await meetGoal(1.1)).toEqual(['eu.anthropic.claude-haiku-5-5', 'eu.anthropic.claude-opus-5-6']);
  expect(sent('authorization').at(-1)).toMatch(/^AWS4-HMAC-SHA256 Credential=SECOND\/\d+\/eu-west-1\/bedrock\//);
}

async function onMantle() {
  const { user, meetGoal, sent } = await userOn('mantle');
  Object.assign(user.env, { AWS_REGION: 'us-east-2', AWS_ACCESS_KEY_ID: 'DUMMY', AWS_SECRET_ACCESS_KEY: SECRET });

  expect(await meetGoal(1.1)).toEqual(['anthropic.claude-haiku-5-5', 'anthropic.claude-opus-5-6']);
  expect(sent('authorization').at(-1)).toMatch(/Credential=DUMMY\/\d+\/us-east-2\/bedrock-mantle\//);
  expect(user.model.requestsOf('work')[1]?.latest).toContain('[redacted AWS_SECRET_ACCESS_KEY]');
}

async function onVertex() {
  const { user, cloud, home, meetGoal, sent } = await userOn('vertex');
  const [file, credentials] = [join(home, 'identity'), join(home, 'google.json')];
  writeFileSync(file, 'dummy-identity');
  const account = {
    type: 'external_account',
    audience: 'team',
    subject_token_type: 'jwt',
    credential_source: { file },
  };
  writeFileSync(credentials, JSON.stringify({ ...account, token_url: `${cloud.url}/token` }));
  const pins = { ANTHROPIC_DEFAULT_SONNET_MODEL: 'claude-sonnet-5-6[1m]' };
  Object.assign(user.env, { GOOGLE_APPLICATION_CREDENTIALS: credentials, ...pins });

  expect(await meetGoal(1)).toEqual(['claude-haiku-5-5', 'claude-sonnet-5-6']);
  expect(sent('authorization')).toEqual(['Bearer google-access-token']);
}

async function onFoundry() {
  const { user, cloud, meetGoal, sent } = await userOn('foundry');
  Object.assign(user.env, { ANTHROPIC_FOUNDRY_API_KEY: SECRET });
  cloud.intercept = ({ body }) => body.output_config?.format && NO_FORMAT;

  expect(await meetGoal(1)).toEqual(['claude-haiku-5-5', 'claude-opus-5-6']);
  expect(sent('x-api-key')).toEqual([SECRET]);
  expect(user.model.requestsOf('work')[1]?.latest).toContain('[redacted ANTHROPIC_FOUNDRY_API_KEY]');
  const { stdout } = await user.goal('doctor');
  expect(stdout).toMatch(/Model +✓ Microsoft Foundry \(127\S+\) answers, for claude-opus-5-6 and/);
}

test('four goals on one worker are met at once, each on its own cloud with its own credentials', async () => {
  const results = await Promise.allSettled([onBedrock(), onMantle(), onVertex(), onFoundry()]);
  expect(results.filter(({ status }) => status === 'rejected')).toEqual([]);
});

test('an expired login blocks the goal, with the fix, and throttling in mid-stream is waited out', async () => {
  const { user, cloud } = await userOn('bedrock');
  Object.assign(user.env, { AWS_REGION: 'us-east-1', AWS_BEARER_TOKEN_BEDROCK: SECRET });
  cloud.intercept = () =>
    cloud.requests.length === 1
      ? { exception: 'throttlingException', message: 'Too many tokens' }
      : { status: 403, body: { Message: 'Bearer Token has expired' } };

  const { state, reason } = await user.finish('it is done');
  expect(state).toBe('blocked');
  expect(reason).toBe(
    'Amazon Bedrock (us-east-1) refused the credentials (403: Bearer Token has expired). Export a working AWS_BEARER_TOKEN_BEDROCK, then run `goal resume`.',
  );
  expect(cloud.requests[1]?.headers.authorization).toBe(`Bearer ${SECRET}`);
});
