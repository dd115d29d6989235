import { expect, test } from '@jest/globals';
import { resumeToEnd, runToEnd } from '../../support/bills.js';
import { bash, httpError, inOrder, text, turns, useStack } from '../../support/e2e.js';
import { startGateway } from '../../support/gateway.js';
import { HIDDEN_HOST, startProxy, startTls } from '../../support/network.js';

const scenario = useStack('shared');
const blocked = (reason: RegExp) => ({ state: 'blocked', reason: expect.stringMatching(reason) });

test('on a stack that is up, a goal uses its own proxy and certificate, and doctor agrees with it', async () => {
  const retention = httpError(400, { message: 'This model requires 30-day data retention.' });
  const work = turns([bash('echo "via $https_proxy"')]);
  const user = await scenario({
    work: ({ body }) => (body.model === 'claude-opus-5-6' ? retention : work),
    model: { modelsApi: true },
  });
  await user.stack.up();
  const proxy = await startProxy('ann:Zq81x7Kp2w');
  const tls = await startTls(user.model.url, user.stack.workspace({ git: false }).path);
  Object.assign(user.env, {
    ANTHROPIC_BASE_URL: `https://${HIDDEN_HOST}:${tls.port}`,
    ANTHROPIC_WORKSPACE_ID: 'wrkspc_01',
    https_proxy: `ann:Zq81x7Kp2w@${proxy.address}`,
  });
  const untrusted = /certificate of hidden.test.* not trusted.*Set NODE_EXTRA_CA_CERTS/s;
  expect(await runToEnd(user, 'it is done')).toMatchObject(blocked(untrusted));
  expect(await user.goal('doctor', '--json')).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(untrusted) });

  Object.assign(user.env, { NODE_EXTRA_CA_CERTS: tls.certificate });
  expect((await user.goal('doctor', '--json')).stdout).toContain(`through the proxy http://${proxy.address}`);
  expect(await resumeToEnd(user)).toMatchObject(blocked(/goal resume --model claude-opus-5-5/));
  const { id, state } = await resumeToEnd(user, ['--model', 'claude-opus-5-5']);
  expect(state).toBe('met');
  expect(user.model.requests.map(({ headers }) => headers['anthropic-workspace-id'])).not.toContain(undefined);
  expect(user.model.requestsOf('work').at(-1)?.latest).toContain(`via http://${proxy.address}`);
  expect(JSON.stringify([user.stack.journalOf(id), user.stack.logs()])).not.toContain('Zq81x7Kp2w');
});

test('a reply to a prompt that the server cut is not used, and the goal goes on once the context is raised', async () => {
  const user = await scenario({ work: inOrder(bash('seq 100000 103000'), bash('touch never'), text('Done.')) });
  let context = 4096;
  const alter = (events: string) => {
    const { input = 0, cacheRead = 0, cacheWrite5m = 0 } = user.model.bills.at(-1) ?? {};
    const count = Math.min(context, input + cacheRead + cacheWrite5m);
    return events.replace(/"usage":\{.*?"output_tokens"/g, `"usage":{"input_tokens":${count},"output_tokens"`);
  };
  Object.assign(user.env, { ANTHROPIC_BASE_URL: await startGateway(user.model.url, { alter }) });
  expect(await runToEnd(user, 'it is done')).toMatchObject(blocked(/only 4096 tokens.*OLLAMA_CONTEXT_LENGTH/));

  context = 64_000;
  expect(await resumeToEnd(user)).toMatchObject({ state: 'met' });
  expect(user.workspace.has('never')).toBe(false);
});
