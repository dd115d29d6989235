import type { AuthClient } from 'google-auth-library';
import type { Environment } from '../../util/environment.js';
import { UserError } from '../../util/user-error.js';
import { nameBehind } from '../catalog.js';
import { firstSet, isOn } from '../../util/cloud-variables.js';
import { baseUrl, type Cloud, forGateway, hostPart } from './cloud.js';

/** Later models have no date in their ids. */
const OLDER_IDS = new Map([
  ['claude-haiku-4-5', 'claude-haiku-4-5@20251001'],
  ['claude-opus-4-5', 'claude-opus-4-5@20251101'],
]);

export function vertex(env: Environment): Cloud {
  const projectId = firstSet(env, 'ANTHROPIC_VERTEX_PROJECT_ID', 'GOOGLE_CLOUD_PROJECT', 'GCLOUD_PROJECT');
  if (!projectId) throw new UserError('Vertex AI needs a project. Set ANTHROPIC_VERTEX_PROJECT_ID to its id.');
  const givenRegion = firstSet(env, 'CLOUD_ML_REGION');
  if (!givenRegion) throw new UserError('Vertex AI needs a region. Set CLOUD_ML_REGION to one, or to global.');
  const usualRegion = hostPart('CLOUD_ML_REGION', givenRegion, 'global');
  const regionOf = (id: string): string => firstSet(env, ...regionVariables(id)) ?? usualRegion;
  const urlOf = (region: string): string => baseUrl(env, 'ANTHROPIC_VERTEX_BASE_URL', `https://${hostOf(region)}/v1`);
  const usualUrl = urlOf(usualRegion);
  const skipAuth = isOn(env.CLAUDE_CODE_SKIP_VERTEX_AUTH);

  return {
    title: `Google Vertex AI (${projectId}, ${usualRegion})`,
    idOf: (model) => OLDER_IDS.get(model) ?? model.replace(/^(claude-.*)-(\d{8})$/, '$1@$2'),
    isRegional: (id) => regionOf(id) !== 'global',
    async connect({ id, options, signIn }) {
      const headers = skipAuth ? {} : (await signIn()).headers;
      const region = regionOf(id);
      const { AnthropicVertex } = await import('@anthropic-ai/vertex-sdk');
      return new AnthropicVertex({
        ...(skipAuth ? forGateway(env, options) : options),
        projectId,
        region,
        baseURL: region === usualRegion ? usualUrl : urlOf(region),
        // The SDK asks it for nothing else. Without one, it would look for this process's own credentials.
        authClient: { getRequestHeaders: async () => new Headers(headers) } as AuthClient,
      });
    },
    fixes: {
      login: firstSet(env, 'GOOGLE_APPLICATION_CREDENTIALS')
        ? 'Point GOOGLE_APPLICATION_CREDENTIALS at working credentials'
        : 'Sign in with `gcloud auth application-default login`',
      permission: `Enable the Vertex AI API in ${projectId}, give this identity roles/aiplatform.user`,
      model: 'Enable the model in Model Garden, check that CLOUD_ML_REGION serves it',
    },
  };
}

function hostOf(region: string): string {
  if (region === 'global') return 'aiplatform.googleapis.com';
  return ['us', 'eu'].includes(region)
    ? `aiplatform.${region}.rep.googleapis.com`
    : `${region}-aiplatform.googleapis.com`;
}

/** Claude Code's variables have the family before the version for some models, and after it for others. */
function regionVariables(id: string): string[] {
  const [family, ...version] = nameBehind(id).toUpperCase().split('-');
  return [
    [family, ...version],
    [...version, family],
  ].map((words) => `VERTEX_REGION_CLAUDE_${words.join('_')}`);
}
