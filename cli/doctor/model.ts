// Tries the models by the route that a goal would take.
import { homedir } from 'node:os';
import type Anthropic from '@anthropic-ai/sdk';
import { Conversation } from '../../activities/journal/conversation.js';
import { loginOf, usableClaude } from '../../activities/model/claude-code/find.js';
import type { CloudClient } from '../../activities/model/clouds/client.js';
import { CloudError } from '../../activities/model/clouds/cloud.js';
import { classify, type Fault } from '../../activities/model/faults.js';
import { createClient, createCloudClient, Provider } from '../../activities/model/provider.js';
import { streamFrom } from '../../activities/model/stream.js';
import type { Caller } from '../../activities/store/goal-folder.js';
import { isWithin } from '../../activities/util/files.js';
import { attempt } from '../../activities/util/inspect.js';
import { proxyFor } from '../../activities/util/network/proxy.js';
import type { Invocation } from '../invocation.js';
import { currentCaller } from '../settings/caller.js';
import { pinnedModels } from '../settings/clouds.js';
import { loadConfig } from '../settings/config.js';
import { fromDefaults, fromFlags, fromVariables, merge } from '../settings/parse.js';
import { note, ok, problem, type Result } from './result.js';

const TIMEOUT_MS = { lookUp: 10_000, reply: 30_000 };

export async function checkModels({ home, cwd, options }: Invocation): Promise<Result> {
  // A fault in the config file or the variables is the finding of another check.
  const { agent, model, evaluatorModel, auditModel } = merge(
    fromDefaults(),
    pinnedModels(process.env),
    (await loadConfig(home).catch(() => undefined))?.values ?? {},
    attempt(() => fromVariables(process.env, cwd)) ?? {},
    fromFlags(options, cwd),
  );
  const models = [...new Set([model ?? [], evaluatorModel ?? [], auditModel ?? []].flat())];
  // The user's home is never a workspace, and their logins and programs there are trusted.
  const workspace = isWithin(cwd, homedir()) ? home : cwd;
  const caller = await currentCaller({ agent, workspace, write: [] });
  if (caller.claude) return checkClaudeCode(caller, models, workspace, home);
  const cloud = createCloudClient(caller, workspace);
  return cloud ? checkCloud(cloud, models) : checkApi(createClient(caller), models);
}

async function checkApi(client: Anthropic, models: string[]): Promise<Result> {
  for (const model of models) {
    try {
      await client.models.retrieve(model, {}, { timeout: TIMEOUT_MS.lookUp });
    } catch (error) {
      const { status } = error as { status?: number };
      if (status === 404 && process.env.ANTHROPIC_BASE_URL)
        return note(
          `The server answers, but does not list ${model}.`,
          'Many gateways list no models; otherwise check the name.',
        );
      if (status === 401) return problem('The API key was rejected.', 'Set a working ANTHROPIC_API_KEY.');
      if (status === 403 || status === 404)
        return problem(`This account cannot use ${model}.`, 'Choose another with --model or --evaluator-model.');
      return noAnswer(classify(error, 'work', model), client.baseURL, 'Check the network and ANTHROPIC_BASE_URL.');
    }
  }
  const url = new URL(client.baseURL);
  const proxy = proxyFor(url, process.env);
  const through = proxy ? `, through the proxy ${proxy.origin}` : '';
  return ok(`the key works, for ${models.join(' and ')}, at ${url.host}${through}`);
}

/** No cloud has the Models API, so each model is asked for one token. */
async function checkCloud(client: CloudClient, models: string[]): Promise<Result> {
  const { cloud } = client;
  for (const model of models) {
    const params = { model, max_tokens: 1, messages: [{ role: 'user' as const, content: 'Hi' }] };
    const streamed = await streamFrom(client, params, AbortSignal.timeout(TIMEOUT_MS.reply));
    if ('reply' in streamed) continue;
    const { error } = streamed;
    if (error instanceof CloudError) return problem(`${error.message}.`, `${error.fix}.`);
    const who = `${cloud.title}, for ${cloud.idOf(model)},`;
    return noAnswer(classify(error, 'work', model), who, 'Check the network, the region and any base URL.');
  }
  return ok(`${cloud.title} answers, for ${models.map((model) => cloud.idOf(model)).join(' and ')}`);
}

/** Claude Code reports being signed in even with a bad token, so each model is also asked for a word. */
async function checkClaudeCode(caller: Caller, models: string[], workspace: string, home: string): Promise<Result> {
  const { program, version } = await usableClaude(caller.env, [workspace]);
  const who = `Claude Code ${version}`;
  const login = await loginOf(program, caller.env);
  if (!login) return problem(`${who} is not signed in.`, 'Run `claude auth login`.');

  const provider = new Provider(caller, workspace, home);
  const opening = { role: 'evaluator', topic: '', system: 'Answer in one word.', text: 'Hi' } as const;
  // The user's settings can deny our tools.
  const tools = [{ name: 'bash', input_schema: { type: 'object' as const } }];
  const conversation = new Conversation({ ...opening, type: 'conversation', tools, at: Date.now() });
  const { messages } = conversation;
  for (const model of models) {
    const asked = { role: opening.role, conversation, messages };
    const signal = AbortSignal.timeout(TIMEOUT_MS.reply);
    const streamed = await provider.reply({ model, max_tokens: 16, messages }, asked, signal);
    await provider.rest();
    if ('error' in streamed) return noAnswer(classify(streamed.error, 'work', model), who, 'Try `claude` by itself.');
  }
  return ok(`${who}, signed in (${login}), answers for ${models.join(' and ')}`);
}

function noAnswer(fault: Fault, who: string, fix: string): Result {
  if (fault.kind === 'unreachable') return problem(`No connection: ${fault.why}.`, `${fault.fix}.`);
  if (fault.kind === 'lasting') return problem(fault.why.replaceAll('goal resume', 'goal doctor'));
  if (fault.kind === 'spend_limit')
    return note(fault.why, `A goal waits until ${new Date(fault.until).toLocaleString()}.`);
  return problem(`${who} gave no answer: ${fault.why}.`, fix);
}
