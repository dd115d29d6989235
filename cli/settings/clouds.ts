// What a shell's variables say about Bedrock, Vertex or Foundry.
import { resolve } from 'node:path';
import { bedrock } from '../../activities/model/clouds/bedrock.js';
import {
  chosenClouds,
  cloudLoginPaths,
  cloudModelKeys,
  cloudSwitches,
  firstSet,
} from '../../activities/util/cloud-variables.js';
import { assertFoundryLogin, foundry } from '../../activities/model/clouds/foundry.js';
import { vertex } from '../../activities/model/clouds/vertex.js';
import type { Environment } from '../../activities/util/environment.js';
import { UserError } from '../../activities/util/user-error.js';
import { SETTINGS } from './catalog.js';
import type { SettingValues } from './parse.js';

/** Claude Code's short names, and the model that each means unless a variable pins it. */
const ALIASES = new Map([
  ['fable', 'claude-fable-5-2'],
  ['opus', SETTINGS.model.default],
  ['sonnet', 'claude-sonnet-5-6'],
  ['haiku', SETTINGS.evaluatorModel.default],
]);

/** Throws if the variables choose a cloud but do not set it up. It contacts nothing. */
export function assertCloudSetUp(env: Environment): void {
  const [cloud, other] = chosenClouds(env);
  if (other)
    throw new UserError(`${cloudSwitches(env).join(' and ')} are set, but a goal uses one cloud. Unset the rest.`);
  const garbled = cloudModelKeys(env).find((name) => /[^\x20-\x7e]/.test(firstSet(env, name) ?? ''));
  if (garbled)
    throw new UserError(`${garbled} holds a line break or another character that no key has. Copy it again.`);
  if (cloud) ({ bedrock, vertex, foundry })[cloud](env);
  if (cloud === 'foundry') assertFoundryLogin(env);
}

/** The worker signs in from another folder than the user's. */
export function withFullLoginPaths(env: Environment): Environment {
  const full = (path = ''): string => resolve(path.trim().replace(/^~(?=\/)/, () => env.HOME ?? '~'));
  return { ...env, ...Object.fromEntries(cloudLoginPaths(env).map((name) => [name, full(env[name])])) };
}

/** On a cloud, the models that the user has pinned for Claude Code are the ones that their account is known to have. */
export function pinnedModels(env: Environment): SettingValues {
  if (chosenClouds(env).length === 0) return {};
  // The suffix asks Claude Code for the long context, and is no part of the id.
  const pin = (...names: string[]): string | undefined => firstSet(env, ...names)?.replace(/\[1m\]$/i, '');
  const pinOf = (alias: string): string | undefined => pin(`ANTHROPIC_DEFAULT_${alias.toUpperCase()}_MODEL`);
  const main = pin('ANTHROPIC_MODEL')?.replace(/^(opusplan|best|default)$/, 'opus');
  const named = main && ALIASES.has(main) ? (pinOf(main) ?? ALIASES.get(main)) : main;
  const model = named ?? pinOf('opus') ?? pinOf('sonnet');
  const evaluatorModel = pinOf('haiku') ?? pin('ANTHROPIC_SMALL_FAST_MODEL');
  return { ...(model && { model }), ...(evaluatorModel && { evaluatorModel }) };
}
