import Anthropic from '@anthropic-ai/sdk';
import { afterEach } from '@jest/globals';
import { type ModelOptions, ModelServer, type Script } from '../index.js';

const servers: ModelServer[] = [];
afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));

export const user = (content) => ({ role: 'user', content });
export const assistant = (content) => ({ role: 'assistant', content });

/** A model server, and the real SDK pointed at it. */
export async function connect(script?: Script, options?: ModelOptions) {
  const server = await ModelServer.start(script, options);
  servers.push(server);
  const client = new Anthropic({ baseURL: server.url, apiKey: 'dummy', maxRetries: 0 });
  const ask = (params = {}, requestOptions = {}) =>
    client.messages
      .stream({ model: 'claude-opus-5-6', max_tokens: 1000, messages: [user('Hello')], ...params }, requestOptions)
      .finalMessage();
  return { server, client, ask };
}
