import { resolve } from 'node:path';
import { findClaude, usableClaude } from '../../activities/model/claude-code/find.js';
import { chosenClouds } from '../../activities/util/cloud-variables.js';
import type { Caller } from '../../activities/store/goal-folder.js';
import type { Settings } from '../../activities/store/settings.js';
import type { Environment } from '../../activities/util/environment.js';
import { errorMessage, isWithin } from '../../activities/util/files.js';
import { realPath } from '../../activities/util/inspect.js';
import { UserError } from '../../activities/util/user-error.js';
import { assertCloudSetUp, withFullLoginPaths } from './clouds.js';

const NO_KEY = `No API key was found. Create one at https://platform.claude.com, then:
  export ANTHROPIC_API_KEY=sk-ant-...
For a cloud account, set CLAUDE_CODE_USE_BEDROCK, CLAUDE_CODE_USE_VERTEX or CLAUDE_CODE_USE_FOUNDRY to 1.
For a tour that needs no key, run \`goal demo\` (in a clone, \`npm run demo\`).`;

const NO_KEY_BUT_CLAUDE = `No API key was found, but Claude Code is installed. To use it, however it is signed in, add:
  --agent claude
Or create a key at https://platform.claude.com, and export it as ANTHROPIC_API_KEY.`;

/** This shell's environment and credentials, which the goal keeps until it ends. */
export async function currentCaller(settings?: Pick<Settings, 'agent' | 'workspace' | 'write'>): Promise<Caller> {
  const env = { ...process.env };
  if (settings?.agent === 'claude') return { env, claude: await claudeFor(settings, env) };
  if (chosenClouds(env).length > 0) {
    assertCloudSetUp(env);
    return { env: withFullLoginPaths(env) };
  }
  const baseUrl = env.ANTHROPIC_BASE_URL?.trim();
  if (baseUrl && !(/^https?:\/\//i.test(baseUrl) && URL.canParse(baseUrl))) {
    throw new UserError('ANTHROPIC_BASE_URL is not a URL. Give one such as http://localhost:4000, or unset it.');
  }
  const key = env.ANTHROPIC_API_KEY?.trim() || env.ANTHROPIC_AUTH_TOKEN?.trim();
  if (key && /[^\x20-\x7e]/.test(key))
    throw new UserError('The API key holds a line break or another character that no key has. Copy it again.');
  if (key) return { env };
  const profile = await activeProfile().catch((error: unknown) => {
    throw new UserError(errorMessage(error));
  });
  if (!profile) throw new UserError(findClaude(env) ? NO_KEY_BUT_CLAUDE : NO_KEY);
  return { env, profile };
}

async function claudeFor(
  { workspace, write }: Pick<Settings, 'workspace' | 'write'>,
  env: Environment,
): Promise<string> {
  const writable = [workspace, ...write];
  const config = env.CLAUDE_CONFIG_DIR && realPath(resolve(env.CLAUDE_CONFIG_DIR));
  if (config && writable.some((folder) => isWithin(folder, config)))
    throw new UserError(
      `CLAUDE_CONFIG_DIR (${config}) lies where the goal can write, and so could change its own login. Set it to a folder elsewhere.`,
    );
  return (await usableClaude(env, writable)).program;
}

/** Resolved here, since the SDK would look in the worker's environment and not in this one. */
async function activeProfile(): Promise<Caller['profile']> {
  const { loadConfigWithSource, getCredentialsPath } = await import('@anthropic-ai/sdk/core/credentials');
  const loaded = await loadConfigWithSource();
  if (!loaded?.fromFile) return loaded?.config;
  const credentials_path = (await getCredentialsPath(loaded.config)) ?? undefined;
  return { ...loaded.config, authentication: { ...loaded.config.authentication, credentials_path } };
}
