import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { billedTokens, billedUsd, resumeToEnd, runToEnd } from '../../support/bills.js';
import { bash, httpError, met, together, turns, useStack } from '../../support/e2e.js';
import { startGateway } from '../../support/gateway.js';

const scenario = useStack('shared');

function save(path, content) {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, content, { mode: 0o600 });
}

test('a gateway under a path, with a token and headers, that reports no usage and gives every call one id', async () => {
  const twoCalls = together(bash('echo a >> log'), bash('echo b >> log'));
  const user = await scenario({ work: turns([twoCalls, twoCalls]) });
  const alter = (stream) => stream.replace(/,"usage":\{.*?"output_tokens":\d+\}/g, '').replace(/toolu_\w+/g, 'call_0');
  Object.assign(user.env, {
    ANTHROPIC_BASE_URL: `${await startGateway(user.model.url, { prefix: '/team/claude', alter })}/v1/`,
    ANTHROPIC_API_KEY: undefined,
    ANTHROPIC_AUTH_TOKEN: 'gateway-token-0123',
    ANTHROPIC_CUSTOM_HEADERS: 'X-Team: blue\nX-Trace: a:b',
  });
  const { state, usage } = await runToEnd(user, 'it is done');

  expect(state).toBe('met');
  expect(user.workspace.read('log')).toBe('a\nb\na\nb\n');
  expect(user.model.requests[0]?.headers).toMatchObject({
    authorization: 'Bearer gateway-token-0123',
    'x-team': 'blue',
    'x-trace': 'a:b',
  });
  expect(usage.costUsd).toBeGreaterThan(billedUsd(user.model.bills));
});

test('fields that a server rejects are left out from then on; the config prices its model', async () => {
  const strict =
    (then) =>
    ({ body }) => {
      const field = /cache_control|output_config/.exec(JSON.stringify(body))?.[0];
      return field ? httpError(400, { message: `${field}: Extra inputs are not permitted` }) : then;
    };
  const user = await scenario({ work: strict(turns([bash('true')])), verdict: strict(met()) });
  const GOAL_CONFIG = `${user.workspace.path}.toml`;
  Object.assign(user.env, { GOAL_CONFIG });
  save(GOAL_CONFIG, '[models.local]\ninput = 3\noutput = 3\nmax_output_tokens = 2000\n');
  const { state, usage } = await runToEnd(user, 'it is done', '--model', 'local', '--effort', 'high');

  expect(state).toBe('met');
  expect(user.model.requestsOf('work').map(({ body }) => body.max_tokens)).toEqual([2000, 2000, 2000, 2000]);
  const tokens = billedTokens(user.model.bills.filter(({ kind }) => kind === 'work'));
  expect(usage.work.costUsd).toBeCloseTo((tokens * 3) / 1e6, 9);
});

test('a profile on disk signs in, has its token renewed after a 401, and blocks once it is gone', async () => {
  const user = await scenario({ work: ({ key }) => (key === 'second' ? httpError(402) : httpError(401)) });
  const routes = { '/v1/oauth/token': { access_token: 'second', expires_in: 1 } };
  const folder = `${user.workspace.path}-anthropic`;
  const authentication = { type: 'user_oauth', client_id: 'client' };
  const base_url = await startGateway(user.model.url, { routes });
  save(join(folder, 'configs/team.json'), JSON.stringify({ authentication, base_url }));
  save(
    join(folder, 'credentials/team.json'),
    JSON.stringify({ type: 'oauth_token', access_token: 'first', refresh_token: 'again' }),
  );
  Object.assign(user.env, {
    ANTHROPIC_BASE_URL: undefined,
    ANTHROPIC_API_KEY: undefined,
    ANTHROPIC_CONFIG_DIR: folder,
    ANTHROPIC_PROFILE: 'team',
  });

  expect((await runToEnd(user, 'it is done')).reason).toContain('cannot pay');
  expect(user.model.requests.map(({ key }) => key)).toEqual(['first', 'first', 'second']);
  rmSync(join(folder, 'credentials'), { recursive: true });
  expect(await resumeToEnd(user)).toMatchObject({ state: 'blocked', reason: expect.stringContaining('Sign in again') });
});
