import { imageFaults } from './images.js';
import { blockFaults, messageFaults } from './message-faults.js';
import { type Body, blocksOf, type Part } from './prompt.js';
import { schemaFaults } from './schema-faults.js';
import { thinkingFaults } from './thinking.js';

export const MAX_OUTPUT_TOKENS = 128_000;

/** Each reason that the real API would have to answer 400, as its message. */
export function* requestFaults(
  body: Body,
  parts: readonly Part[],
  { contextWindow, isPaused }: { contextWindow: number; isPaused: boolean },
): Generator<string> {
  if (hasLoneSurrogate(body)) yield 'The request body is not valid JSON: no low surrogate in string';
  yield* parameterFaults(body);
  yield* toolFaults(body);
  for (const block of blocksOf(body.system)) yield* blockFaults('system', block);
  yield* messageFaults(body, isPaused);
  yield* imageFaults(body);
  yield* breakpointFaults(parts);
  yield* thinkingFaults(parts);
  const tokens = parts.at(-1)?.tokens ?? 0;
  if (tokens > contextWindow) yield `prompt is too long: ${tokens} tokens > ${contextWindow} maximum`;
}

function* parameterFaults(body: Body): Generator<string> {
  if (!body.model) yield 'model: Field required';
  if (body.messages.length === 0) yield 'messages: at least one message is required';
  if (!Number.isInteger(body.max_tokens) || body.max_tokens < 1 || body.max_tokens > MAX_OUTPUT_TOKENS) {
    yield `max_tokens: must be an integer from 1 to ${MAX_OUTPUT_TOKENS}`;
  }
  for (const name of ['temperature', 'top_p', 'top_k']) {
    if (name in body) yield `${name}: Extra inputs are not permitted`;
  }
  const forced = body.tool_choice?.type === 'any' || body.tool_choice?.type === 'tool';
  if (forced && !body.model.includes('haiku')) yield 'tool_choice: this model does not support forced tool use';
  const format = body.output_config?.format;
  if (format) yield* schemaFaults('output_config.format.schema', format.schema);
}

function* toolFaults({ tools = [] }: Body): Generator<string> {
  const custom = tools.filter((tool) => 'input_schema' in tool);
  if (new Set(custom.map(({ name }) => name)).size < custom.length) yield 'tools: Tool names must be unique.';
  for (const { name, strict, input_schema } of custom) {
    if (input_schema.type !== 'object') yield `tools.${name}.input_schema.type: Input should be 'object'`;
    if (!/^[\w-]{1,64}$/.test(name)) yield `tools.${name}.name: String should match pattern '^[a-zA-Z0-9_-]{1,64}$'`;
    if (['oneOf', 'allOf', 'anyOf'].some((key) => key in input_schema)) {
      yield `tools.${name}.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level`;
    }
    if (strict) yield* schemaFaults(`tools.${name}.input_schema`, input_schema as Record<string, unknown>);
  }
}

function* breakpointFaults(parts: readonly Part[]): Generator<string> {
  const marked = parts.filter(({ breakpoint }) => breakpoint);
  if (marked.length > 4) yield `A maximum of 4 blocks with cache_control may be provided. Found ${marked.length}.`;
  for (const [at, { path, block, breakpoint }] of marked.entries()) {
    if (block?.type === 'thinking') yield `${path}.thinking.cache_control: Extra inputs are not permitted`;
    if (breakpoint === '1h' && marked[at - 1]?.breakpoint === '5m') {
      yield `${path}: a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block`;
    }
  }
}

function hasLoneSurrogate(value: unknown): boolean {
  if (typeof value === 'string') return !value.isWellFormed();
  return typeof value === 'object' && value !== null && Object.values(value).some(hasLoneSurrogate);
}
