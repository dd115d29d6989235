import type { CloudClient } from '../../activities/model/clouds/client.js';
import { CloudError } from '../../activities/model/clouds/cloud.js';
import { classify } from '../../activities/model/faults.js';
import { streamFrom } from '../../activities/model/stream.js';
import type { DoctorResult } from './doctor-checks.js';

const TIMEOUT_MS = 30_000;

/** No cloud has the Models API, so each model is asked for one token, in the way that a goal would ask. */
export async function checkCloud(client: CloudClient, models: string[]): Promise<Omit<DoctorResult, 'name'>> {
  const { cloud } = client;
  const distinct = [...new Set(models)];
  for (const model of distinct) {
    const params = { model, max_tokens: 1, messages: [{ role: 'user' as const, content: 'Hi' }] };
    const streamed = await streamFrom(client, params, AbortSignal.timeout(TIMEOUT_MS));
    if ('reply' in streamed) continue;
    const { error } = streamed;
    if (error instanceof CloudError) return { status: 'problem', detail: `${error.message}.`, mend: `${error.fix}.` };
    const detail = `${cloud.title} gave no answer for ${cloud.idOf(model)}: ${classify(error, 'work', model).why}.`;
    return { status: 'problem', detail, mend: 'Check the network, the region and any base URL.' };
  }
  const ids = distinct.map((model) => cloud.idOf(model));
  return { status: 'ok', detail: `${cloud.title} answers, for ${ids.join(' and ')}`, mend: null };
}
