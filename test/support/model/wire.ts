import type { ServerResponse } from 'node:http';
import type { InputTokens } from './cache.js';
import { newId, type Output, type OutputBlock } from './output.js';
import type { Body } from './prompt.js';
import type { Answer, HttpError } from './replies.js';

type StreamEvent = { type: string; [field: string]: unknown };

const PING_MS = 100;
const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  409: 'conflict_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  504: 'timeout_error',
  529: 'overloaded_error',
};

export function sendAnswer(
  response: ServerResponse,
  { body, input, output, breaks }: { body: Body; input: InputTokens; output: Output; breaks: Answer['breaks'] },
): void {
  const usage = {
    input_tokens: input.input,
    cache_read_input_tokens: input.cacheRead,
    cache_creation_input_tokens: input.cacheWrite5m + input.cacheWrite1h,
    cache_creation: { ephemeral_5m_input_tokens: input.cacheWrite5m, ephemeral_1h_input_tokens: input.cacheWrite1h },
    output_tokens: output.tokens,
  };
  const message = { id: newId('msg'), type: 'message', role: 'assistant', model: body.model };
  const details = output.stop === 'refusal' ? { type: 'refusal', category: null, explanation: null } : null;
  const ending = { stop_reason: output.stop, stop_sequence: null, stop_details: details };

  if (!body.stream) {
    if (breaks) response.destroy();
    else sendJson(response, 200, { ...message, ...ending, content: output.blocks.map(wholeBlock), usage });
    return;
  }

  const opening = { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } };
  const content = frames({ type: 'message_start', message: opening }, ...output.blocks.flatMap(blockEvents));
  response.writeHead(200, { 'content-type': 'text/event-stream', 'request-id': newId('req') });
  if (breaks) breakStream(response, content, breaks);
  else response.end(content + frames({ type: 'message_delta', delta: ending, usage }, { type: 'message_stop' }));
}

export function sendError(response: ServerResponse, { status, message, headers, errorCode }: HttpError): void {
  const error = { type: ERROR_TYPES[status] ?? 'api_error', message, details: errorCode && { error_code: errorCode } };
  const id = newId('req');
  sendJson(response, status, { type: 'error', error, request_id: id }, { 'request-id': id, ...headers });
}

export function sendJson(response: ServerResponse, status: number, value: object, headers: object = {}): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
}

function breakStream(response: ServerResponse, content: string, breaks: NonNullable<Answer['breaks']>): void {
  switch (breaks) {
    case 'drop':
      response.write(content, () => response.destroy());
      return;
    case 'end':
      response.end(content);
      return;
    case 'error':
      response.end(content + frames({ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }));
      return;
    case 'stall':
      response.write(content);
      return;
    case 'ping': {
      response.write(content);
      const pings = setInterval(() => response.write(frames({ type: 'ping' })), PING_MS);
      response.once('close', () => clearInterval(pings));
    }
  }
}

function blockEvents(block: OutputBlock, index: number): StreamEvent[] {
  const { empty, deltas } = inPieces(block);
  return [
    { type: 'content_block_start', index, content_block: empty },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
}

function inPieces(block: OutputBlock): { empty: object; deltas: object[] } {
  switch (block.type) {
    case 'thinking':
      return {
        empty: { ...block, thinking: '', signature: '' },
        deltas: [
          { type: 'thinking_delta', thinking: block.thinking },
          { type: 'signature_delta', signature: block.signature },
        ],
      };
    case 'text':
      return {
        empty: { ...block, text: '' },
        deltas: halves(block.text).map((text) => ({ type: 'text_delta', text })),
      };
    case 'tool_use':
      return {
        empty: wholeBlock({ ...block, json: '{}' }),
        deltas: halves(block.json).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
      };
  }
}

function wholeBlock(block: OutputBlock): object {
  if (block.type !== 'tool_use') return block;
  const { json, ...call } = block;
  try {
    return { ...call, input: JSON.parse(json), caller: { type: 'direct' } };
  } catch {
    return wholeBlock({ ...block, json: '{}' });
  }
}

/** Two deltas are enough to catch a client that does not join them. A surrogate pair stays whole. */
function halves(whole: string): string[] {
  const middle = whole.length >> 1;
  const cut = whole.slice(0, middle).isWellFormed() ? middle : middle + 1;
  return [whole.slice(0, cut), whole.slice(cut)];
}

function frames(...events: StreamEvent[]): string {
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
}
