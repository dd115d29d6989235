import type { ClientOptions } from '@anthropic-ai/sdk';
import type { Environment } from '../../util/environment.js';
import { UserError } from '../../util/user-error.js';
import { firstSet } from '../../util/cloud-variables.js';
import type { Streamer } from '../stream.js';
import type { Login } from './login.js';

/** What all clients are built with. */
export type SharedOptions = Pick<ClientOptions, 'maxRetries' | 'logLevel' | 'openTelemetry' | 'fetch'> & {
  defaultHeaders: Record<string, string | null | undefined>;
};

interface Connecting {
  id: string;
  options: SharedOptions;
  /** For a cloud whose variables hold no credential. */
  signIn(this: void): Promise<Login>;
}

/** A cloud as one user's variables set it up. Making one throws a `UserError` if they do not suffice. */
export interface Cloud {
  /** Its name, and the region, project or resource. */
  title: string;
  /** The cloud's id for a model that Anthropic names. Any other id is left as it is. */
  idOf(model: string): string;
  /** Whether it is served from one region or geography, which costs more. */
  isRegional(id: string): boolean;
  /** Gives the SDK every setting, so that it reads none from this process's environment. */
  connect(connecting: Connecting): Promise<Streamer>;
  /** What to do if the credentials are refused, if they lack a permission, or if the model is not found. */
  fixes: Record<Refusal, string>;
}

export type Refusal = 'login' | 'permission' | 'model';

/** A refusal that only the user can put right. */
export class CloudError extends Error {
  constructor(
    readonly refusal: Refusal,
    message: string,
    readonly fix: string,
  ) {
    super(message);
  }
}

/** The cloud's own address, unless the variable gives another. */
export function baseUrl(env: Environment, name: string, own: string): string {
  const url = firstSet(env, name) ?? own;
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) return url;
  throw new UserError(`${name} is not a URL. Give one such as https://gateway.example.com, or unset it.`);
}

/** A name that becomes part of a host's name. */
export function hostPart(name: string, value: string, example: string): string {
  if (/^[a-z\d-]+$/i.test(value)) return value;
  throw new UserError(`${name} must be a plain name, such as ${example}.`);
}

/** For a gateway that signs in to the cloud itself, and may want a token of its own. */
export function forGateway(env: Environment, options: SharedOptions): SharedOptions {
  const token = firstSet(env, 'ANTHROPIC_AUTH_TOKEN');
  const defaultHeaders = { ...(token && { Authorization: `Bearer ${token}` }), ...options.defaultHeaders };
  return { ...options, defaultHeaders };
}
