import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { errorMessage } from '../../../activities/util/files.js';
import { type InputTokens, PromptCache } from './cache.js';
import { MAX_OUTPUT_TOKENS, requestFaults } from './faults.js';
import { decodeImages } from './images.js';
import { generate } from './output.js';
import { type Body, readPrompt } from './prompt.js';
import { httpError } from './replies.js';
import { ModelRequest, type RequestKind } from './request.js';
import { play, type Script } from './script.js';
import { sendAnswer, sendError, sendJson } from './wire.js';

export interface ModelOptions {
  /** In tokens. */
  contextWindow?: number;
  /** Serve `GET /v1/models/:id`, which is otherwise a 404. */
  modelsApi?: boolean;
  /** Off for long runs, in which `requests` would hold every body. */
  keepRequests?: boolean;
  /** Changes a body before it is read, for a client that the real API treats in a special way. */
  rewrite?: (body: Body) => Body;
}

/** A request that was answered with a 200, whether or not the stream then broke. Times are `performance.now()`. */
export interface Bill extends InputTokens {
  kind: RequestKind;
  model: string;
  key: string;
  output: number;
  requestBytes: number;
  receivedAt: number;
  repliedAt: number;
}

const MAX_BYTES = 32 * 1024 * 1024;

/** A stand-in for the Messages API on loopback. It plays a script, and refuses what the real API refuses. */
export class ModelServer {
  /** Every request that reached the script, in order. */
  readonly requests: ModelRequest[] = [];
  readonly bills: Bill[] = [];
  /** Why requests were refused. An error that the script asked for is not among them; one that it threw is. */
  readonly rejections: string[] = [];
  /** How many requests are under way. */
  open = 0;

  #isPaused = false;
  readonly #cache = new PromptCache();
  readonly #options: Required<ModelOptions>;
  // An idle connection stays open: closing it could race with the client's next request.
  readonly #http = createServer({ keepAliveTimeout: 0 }, (incoming, response) => void this.#serve(incoming, response));

  static async start(script: Script = {}, options: ModelOptions = {}): Promise<ModelServer> {
    const server = new ModelServer(script, options);
    await once(server.#http.listen(0, '127.0.0.1'), 'listening');
    return server;
  }

  private constructor(
    /** May be changed while the server runs. */
    public script: Script,
    { contextWindow = 1_000_000, modelsApi = false, keepRequests = true, rewrite = (body) => body }: ModelOptions,
  ) {
    this.#options = { contextWindow, modelsApi, keepRequests, rewrite };
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#http.address() as AddressInfo).port}`;
  }

  requestsOf(kind: RequestKind): ModelRequest[] {
    return this.requests.filter((request) => request.kind === kind);
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#http.close(resolve));
    this.#http.closeAllConnections();
    await closed;
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const over = new AbortController();
    this.open++;
    response.once('close', () => {
      this.open--;
      over.abort('over');
    });
    const route = `${incoming.method} ${incoming.url?.split('?')[0]}`;
    const model = /^GET \/v1\/models\/(.+)/.exec(route)?.[1];
    try {
      if (route === 'POST /v1/messages') await this.#answer(incoming, response, over.signal);
      else if (model && this.#options.modelsApi) sendJson(response, 200, this.#describe(model));
      else sendError(response, httpError(404, { message: 'Not found' }));
    } catch (error) {
      if (!incoming.socket.destroyed) this.#reject(response, 400, errorMessage(error));
    }
  }

  async #answer(incoming: IncomingMessage, response: ServerResponse, signal: AbortSignal): Promise<void> {
    const bytes = await buffer(incoming);
    const receivedAt = performance.now();
    if (bytes.length > MAX_BYTES) return this.#reject(response, 413, 'Request exceeds the maximum size');

    const body = this.#options.rewrite(JSON.parse(bytes.toString()) as Body);
    const request = new ModelRequest(body, incoming.headers, signal);
    const { kind, key } = request;
    if (!key) return this.#reject(response, 401, 'An API key is required');
    await decodeImages(body);
    const parts = readPrompt(body);
    const [fault] = requestFaults(body, parts, { ...this.#options, isPaused: this.#isPaused });
    if (fault) return this.#reject(response, 400, fault);

    if (this.#options.keepRequests) this.requests.push(request);
    const reply = await play(this.script, request);
    if (signal.aborted) return;
    if ('status' in reply) return sendError(response, reply);

    const input = this.#cache.use(body, parts);
    const output = generate(reply, body, parts);
    this.#isPaused = output.stop === 'pause_turn';
    const sizes = { ...input, output: output.tokens, requestBytes: bytes.length };
    this.bills.push({ kind, key, model: body.model, ...sizes, receivedAt, repliedAt: performance.now() });
    for (const [name, value] of Object.entries(reply.headers ?? {})) response.setHeader(name, value);
    sendAnswer(response, { body, input, output, breaks: reply.breaks });
  }

  #reject(response: ServerResponse, status: number, message: string): void {
    this.rejections.push(message);
    sendError(response, { status, message });
  }

  #describe(id: string): object {
    const limits = { max_input_tokens: this.#options.contextWindow, max_tokens: MAX_OUTPUT_TOKENS };
    return { type: 'model', id, display_name: id, lifecycle: 'active', capabilities: null, ...limits };
  }
}
