import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../util/environment.js';
import { attempt } from '../../util/inspect.js';
import { UserError } from '../../util/user-error.js';
import { nameBehind } from '../catalog.js';
import { firstSet, isOn } from '../../util/cloud-variables.js';
import { baseUrl, type Cloud, forGateway, hostPart, type SharedOptions } from './cloud.js';
import type { AwsKeys } from './login.js';

/** Later models have no date or version in their ids. */
const OLDER_IDS = new Map([
  ['claude-haiku-4-5', 'claude-haiku-4-5-20251001-v1:0'],
  ['claude-opus-4-5', 'claude-opus-4-5-20251101-v1:0'],
  ['claude-opus-4-6', 'claude-opus-4-6-v1'],
]);
const GEOGRAPHIES: Partial<Record<string, string>> = { us: 'us', eu: 'eu', ap: 'apac' };

/** Amazon Bedrock, through its classic endpoint or through Mantle. */
export function bedrock(env: Environment): Cloud {
  const givenRegion = firstSet(env, 'AWS_REGION', 'AWS_DEFAULT_REGION') ?? profileRegion(env) ?? 'us-east-1';
  const awsRegion = hostPart('AWS_REGION', givenRegion, 'us-east-1');
  const classicUrl = baseUrl(env, 'ANTHROPIC_BEDROCK_BASE_URL', `https://bedrock-runtime.${awsRegion}.amazonaws.com`);
  const mantleUrl = baseUrl(
    env,
    'ANTHROPIC_BEDROCK_MANTLE_BASE_URL',
    `https://bedrock-mantle.${awsRegion}.api.aws/anthropic`,
  );
  const onlyMantle = !isOn(env.CLAUDE_CODE_USE_BEDROCK);
  const apiKey = firstSet(env, 'AWS_BEARER_TOKEN_BEDROCK') ?? null;
  const givenKeys = apiKey ? undefined : keysIn(env);

  const connect: Cloud['connect'] = async ({ id, options, signIn }) => {
    const isMantle = onlyMantle || (isOn(env.CLAUDE_CODE_USE_MANTLE) && id.startsWith('anthropic.'));
    const skipAuth = isOn(isMantle ? env.CLAUDE_CODE_SKIP_MANTLE_AUTH : env.CLAUDE_CODE_SKIP_BEDROCK_AUTH);
    const keys = skipAuth || apiKey ? undefined : (givenKeys ?? (await signIn()).keys);
    const versioned = withVersion(options, id, isMantle ? '2023-06-01' : 'bedrock-2023-05-31');
    const shared = {
      ...(skipAuth ? forGateway(env, versioned) : versioned),
      awsRegion,
      skipAuth,
      apiKey,
      providerChainResolver: async () => async () => keys as AwsKeys,
    };
    const { AnthropicBedrock, AnthropicBedrockMantle } = await import('@anthropic-ai/bedrock-sdk');
    return isMantle
      ? new AnthropicBedrockMantle({ ...shared, baseURL: mantleUrl })
      : new AnthropicBedrock({ ...shared, baseURL: classicUrl });
  };

  const profile = firstSet(env, 'AWS_PROFILE');
  const variables = apiKey ? 'AWS_BEARER_TOKEN_BEDROCK' : givenKeys && 'AWS_ACCESS_KEY_ID, with its secret and token';
  return {
    title: `Amazon Bedrock${onlyMantle ? ' Mantle' : ''} (${awsRegion})`,
    idOf(model) {
      if (!model.startsWith('claude-')) return model;
      const undated = model.replace(/-\d{8}$/, '');
      if (onlyMantle) return `anthropic.${undated}`;
      return `${prefixFor(awsRegion, env)}.anthropic.${OLDER_IDS.get(undated) ?? model}`;
    },
    isRegional: (id) => !/(^|\/)global\./.test(id),
    connect,
    fixes: {
      login: variables
        ? `Export a working ${variables}`
        : `Sign in with \`aws sso login${profile ? ` --profile ${profile}` : ''}\` or \`aws configure\``,
      permission: `Give this identity access to the model and the right to invoke it (${onlyMantle ? 'bedrock-mantle:CreateInference' : 'bedrock:InvokeModelWithResponseStream'})`,
      model: 'Check AWS_REGION and ANTHROPIC_BEDROCK_REGION_PREFIX against `aws bedrock list-inference-profiles`',
    },
  };
}

function keysIn(env: Environment): AwsKeys | undefined {
  const [accessKeyId, secretAccessKey] = [firstSet(env, 'AWS_ACCESS_KEY_ID'), firstSet(env, 'AWS_SECRET_ACCESS_KEY')];
  if (accessKeyId && secretAccessKey)
    return { accessKeyId, secretAccessKey, sessionToken: firstSet(env, 'AWS_SESSION_TOKEN') };
  if (!accessKeyId && !secretAccessKey) return undefined;
  throw new UserError('Only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set. Set both, or neither.');
}

/** The inference profile that keeps requests in the region's own geography, where there is one. */
function prefixFor(region: string, env: Environment): string {
  if (region.startsWith('us-gov-')) return 'us-gov';
  return firstSet(env, 'ANTHROPIC_BEDROCK_REGION_PREFIX') ?? GEOGRAPHIES[region.split('-')[0] ?? ''] ?? 'global';
}

/** Bedrock takes the SDK's API version only for 4.7 and later, and an ARN may stand for any model. */
function withVersion(options: SharedOptions, id: string, older: string): SharedOptions {
  const [major = 0, minor = 0] = nameBehind(id).split('-').slice(1).map(Number);
  if (major > 4 || (major === 4 && minor >= 7)) return options;
  return { ...options, defaultHeaders: { 'anthropic-version': older, ...options.defaultHeaders } };
}

/** Read here, since the AWS SDK would find the file by this process's variables. */
function profileRegion(env: Environment): string | undefined {
  const path = firstSet(env, 'AWS_CONFIG_FILE') ?? join(env.HOME ?? '/', '.aws/config');
  const profile = firstSet(env, 'AWS_PROFILE') ?? 'default';
  const sections = attempt(() => readFileSync(path, 'utf8'))?.split(/^\[/m) ?? [];
  const section = sections.find((text) => /^\s*(?:profile\s+)?([^\]\s]+)\s*\]/.exec(text)?.[1] === profile);
  return /^region\s*=\s*([\w-]+)/m.exec(section ?? '')?.[1];
}
