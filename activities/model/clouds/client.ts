import { APIConnectionError, APIError } from '@anthropic-ai/sdk';
import { oneLine } from '../../../workflows/words.js';
import type { Environment } from '../../util/environment.js';
import type { Events, Streamer } from '../stream.js';
import { bedrock } from './bedrock.js';
import type { CloudName } from '../../util/cloud-variables.js';
import { type Cloud, CloudError, type Refusal, type SharedOptions } from './cloud.js';
import { foundry } from './foundry.js';
import { type Login, signIn } from './login.js';
import { ownError, withOwnErrors } from './own-errors.js';
import { vertex } from './vertex.js';

const CLOUDS = { bedrock, vertex, foundry };
/** A login is renewed this long before it expires. */
const MARGIN_MS = 5 * 60_000;
/** AWS answers these with a 403, as it does a missing permission. */
const BAD_LOGIN = /expired|security token|signature we calculated|api key|authentication failed/i;
/** AWS answers these with a 400. */
const BAD_MODEL = /model identifier is invalid|on-demand throughput|not servable/i;

type Create = Streamer['messages']['create'];

/** Sends a goal's requests to a cloud, signing in when it must. It throws a `CloudError` where the user has to act. */
export class CloudClient implements Streamer {
  readonly messages = { create: (...args: Parameters<Create>) => this.create(...args) };
  readonly cloud: Cloud;
  private login: Login | undefined;

  constructor(
    private readonly name: CloudName,
    private readonly env: Environment,
    private readonly workspace: string,
    private readonly options: SharedOptions,
  ) {
    this.cloud = CLOUDS[name](env);
  }

  private async create(...[params, { signal }]: Parameters<Create>): Promise<Events> {
    const { cloud, options } = this;
    const id = cloud.idOf(params.model);
    const earlier = this.login;
    try {
      const client = await cloud.connect({ id, options, signIn: () => this.signIn(signal) });
      return withOwnErrors(await client.messages.create({ ...params, model: id }, { signal }));
    } catch (thrown) {
      const error = ownError(thrown);
      if (!(error instanceof APIError)) throw error;
      const said = oneLine(error.apiMessage ?? '', 400);
      const refusal = refusalOf(error.status, said);
      if (!refusal) throw error;
      const usedEarlier = earlier !== undefined && earlier === this.login;
      this.login = undefined;
      // It may have been revoked, or the user may have signed in again since.
      if (usedEarlier && refusal !== 'model') return this.create(params, { signal });
      const what = refusal === 'login' ? 'the credentials' : `a request to ${id}`;
      throw new CloudError(refusal, `${cloud.title} refused ${what} (${error.status}: ${said})`, cloud.fixes[refusal]);
    }
  }

  private async signIn(signal: AbortSignal): Promise<Login> {
    if (this.login && Date.now() < (this.login.expiresAt ?? Infinity) - MARGIN_MS) return this.login;
    const result = await signIn(this.name, this.env, this.workspace, signal);
    if ('login' in result) return (this.login = result.login);
    const message = `Signing in to ${this.cloud.title} failed: ${oneLine(result.why, 400).replace(/\.$/, '')}`;
    throw result.isPassing
      ? new APIConnectionError({ message })
      : new CloudError('login', message, this.cloud.fixes.login);
  }
}

function refusalOf(status: number | undefined, said: string): Refusal | undefined {
  if (status === 401) return 'login';
  if (status === 403) return BAD_LOGIN.test(said) ? 'login' : 'permission';
  return status === 404 || (status === 400 && BAD_MODEL.test(said)) ? 'model' : undefined;
}
