import type { Environment } from '../../util/environment.js';
import { findProgram } from '../../util/programs.js';
import { UserError } from '../../util/user-error.js';
import { cloudModelKeys, firstSet, isOn } from '../../util/cloud-variables.js';
import { baseUrl, type Cloud, forGateway, hostPart } from './cloud.js';

const NO_CREDENTIAL =
  'Microsoft Foundry needs ANTHROPIC_FOUNDRY_API_KEY, ANTHROPIC_FOUNDRY_AUTH_TOKEN, or the Azure CLI on PATH. A managed identity or a service principal works only through the CLI: sign it in with `az login`.';

export function foundry(env: Environment): Cloud {
  const baseURL = urlOf(env);
  const [apiKey, token] = [firstSet(env, 'ANTHROPIC_FOUNDRY_API_KEY'), firstSet(env, 'ANTHROPIC_FOUNDRY_AUTH_TOKEN')];
  const skipAuth = isOn(env.CLAUDE_CODE_SKIP_FOUNDRY_AUTH) && !apiKey && !token;
  const variable = cloudModelKeys(env).at(-1);

  return {
    title: `Microsoft Foundry (${new URL(baseURL).host})`,
    // A deployment is named after its model, unless its owner chose otherwise.
    idOf: (model) => model,
    isRegional: () => false,
    async connect({ options, signIn }) {
      const { AnthropicFoundry } = await import('@anthropic-ai/foundry-sdk');
      const shared = { ...options, baseURL, resource: null };
      if (skipAuth) {
        // The SDK insists on a key, so it gets one that is not sent.
        const defaultHeaders = { 'x-api-key': null, ...forGateway(env, options).defaultHeaders };
        return new AnthropicFoundry({ ...shared, apiKey: 'unsent', defaultHeaders });
      }
      if (apiKey && !token) return new AnthropicFoundry({ ...shared, apiKey });
      const bearer = token ?? (await signIn()).token ?? '';
      return new AnthropicFoundry({ ...shared, apiKey: '', azureADTokenProvider: async () => bearer });
    },
    fixes: {
      login: variable ? `Export a working ${variable}` : 'Sign in with `az login`',
      permission: 'Give this identity the role Cognitive Services User on the resource',
      model: 'Deploy the model under that name',
    },
  };
}

/** Of Azure's ways to sign in, only its CLI is supported. */
export function assertFoundryLogin(env: Environment): void {
  if (cloudModelKeys(env).length > 0 || isOn(env.CLAUDE_CODE_SKIP_FOUNDRY_AUTH) || findProgram('az', env.PATH)) return;
  throw new UserError(NO_CREDENTIAL);
}

function urlOf(env: Environment): string {
  if (firstSet(env, 'ANTHROPIC_FOUNDRY_BASE_URL')) return baseUrl(env, 'ANTHROPIC_FOUNDRY_BASE_URL', '');
  const resource = firstSet(env, 'ANTHROPIC_FOUNDRY_RESOURCE');
  if (!resource)
    throw new UserError(
      'Microsoft Foundry needs a resource. Set ANTHROPIC_FOUNDRY_RESOURCE or ANTHROPIC_FOUNDRY_BASE_URL.',
    );
  return `https://${hostPart('ANTHROPIC_FOUNDRY_RESOURCE', resource, 'my-resource')}.services.ai.azure.com/anthropic`;
}
