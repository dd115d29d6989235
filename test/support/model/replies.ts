import type Anthropic from '@anthropic-ai/sdk';

export type Reply = Answer | HttpError;

export interface Answer {
  content: ({ type: 'text'; text: string } | { type: 'tool_use'; name: string; input: object; isBare?: true })[];
  /** By default `tool_use` if it calls a tool, else `end_turn`. */
  stop?: Anthropic.StopReason | (string & {});
  thinkingTokens?: number;
  headers?: Record<string, string>;
  /** What happens in place of the stream's last events. */
  breaks?: 'drop' | 'end' | 'stall' | 'ping' | 'error';
}

export interface HttpError {
  status: number;
  message: string;
  headers?: Record<string, string>;
  errorCode?: string;
}

export const text = (words: string): Answer => ({ content: [{ type: 'text', text: words }] });
export const json = (value: unknown): Answer => text(JSON.stringify(value));
export const nothing = (): Answer => ({ content: [] });

export const call = (name: string, input: object): Answer => ({ content: [{ type: 'tool_use', name, input }] });
export const bash = (command: string, more: { timeout_seconds?: number; outside_sandbox?: boolean } = {}): Answer =>
  call('bash', { command, ...more });
export const wait = (seconds: number, more: { until?: string; outside_sandbox?: boolean } = {}): Answer =>
  call('wait', { seconds, ...more });
export const askUser = (question: string): Answer => call('ask_user', { question });
export const read = (path: string): Answer => call('read', { path });
export const write = (path: string, content: string): Answer => call('write', { path, content });
export const edit = (path: string, old_text: string, new_text: string): Answer =>
  call('edit', { path, old_text, new_text });

/** One reply that holds the text and calls of several. */
export const together = (...answers: Answer[]): Answer => ({ content: answers.flatMap(({ content }) => content) });

export const stopWith = (stop: Answer['stop'], answer = nothing()): Answer => ({ ...answer, stop });

/** Thinks first. The tokens are billed as output, and count toward `max_tokens`. */
export const thinkFor = (thinkingTokens: number, answer: Answer): Answer => ({ ...answer, thinkingTokens });

/**
 * A 200 whose stream goes wrong after its content: the connection is dropped, the body ends early, it stalls, it sends
 * only pings, or it sends an `overloaded_error` event.
 */
export const broken = (breaks: Answer['breaks'], answer = text('Let me')): Answer => ({ ...answer, breaks });

export const httpError = (status: number, more: Partial<HttpError> = {}): HttpError => ({
  status,
  message: `Scripted error ${status}`,
  ...more,
});
