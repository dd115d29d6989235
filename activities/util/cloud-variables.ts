// Which cloud a user's variables choose, and which of those variables are its credentials.
import type { Environment } from './environment.js';

export type CloudName = 'bedrock' | 'vertex' | 'foundry';

const SWITCHES: Record<CloudName, string[]> = {
  bedrock: ['CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_MANTLE'],
  vertex: ['CLAUDE_CODE_USE_VERTEX'],
  foundry: ['CLAUDE_CODE_USE_FOUNDRY'],
};

const MODEL_KEYS: Record<CloudName, string[]> = {
  bedrock: ['AWS_BEARER_TOKEN_BEDROCK'],
  vertex: [],
  foundry: ['ANTHROPIC_FOUNDRY_API_KEY', 'ANTHROPIC_FOUNDRY_AUTH_TOKEN'],
};

const ACCOUNT_KEYS: Record<CloudName, string[]> = {
  bedrock: ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'],
  vertex: ['GOOGLE_APPLICATION_CREDENTIALS'],
  foundry: [],
};

const LOGIN_PATHS: Record<CloudName, string[]> = {
  bedrock: ['AWS_CONFIG_FILE', 'AWS_SHARED_CREDENTIALS_FILE', 'AWS_WEB_IDENTITY_TOKEN_FILE'],
  vertex: ['GOOGLE_APPLICATION_CREDENTIALS', 'CLOUDSDK_CONFIG'],
  foundry: ['AZURE_CONFIG_DIR'],
};

export const isOn = (value: string | undefined): boolean => /^(1|true|yes|on)$/i.test(value?.trim() ?? '');

/** The value of the first of these variables that is not empty. */
export function firstSet(env: Environment, ...names: string[]): string | undefined {
  return names.map((name) => env[name]?.trim()).find(Boolean);
}

export function chosenClouds(env: Environment): CloudName[] {
  return (Object.keys(SWITCHES) as CloudName[]).filter((cloud) => SWITCHES[cloud].some((name) => isOn(env[name])));
}

const ofChosen =
  (table: Record<CloudName, string[]>) =>
  (env: Environment): string[] =>
    chosenClouds(env).flatMap((cloud) => table[cloud].filter((name) => firstSet(env, name)));

export const cloudSwitches = ofChosen(SWITCHES);
/** Credentials that serve only to call models. */
export const cloudModelKeys = ofChosen(MODEL_KEYS);
/** Credentials of the whole account, which a project's own work may need too. */
export const cloudAccountKeys = ofChosen(ACCOUNT_KEYS);
/** The variables that say where a login is kept. */
export const cloudLoginPaths = ofChosen(LOGIN_PATHS);
