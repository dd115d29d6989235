import { type Block, type Body, blocksOf, textOf } from './prompt.js';

interface Message {
  role: string;
  path: string;
  blocks: Block[];
}

/** What the API refuses in the conversation itself. Only a reply that stopped with `pause_turn` may come last. */
export function* messageFaults(body: Body, isPaused: boolean): Generator<string> {
  for (const [at, { content }] of body.messages.entries()) {
    if (content.length === 0) yield `messages.${at}: all messages must have non-empty content`;
  }
  const messages = mergeRoles(body);
  if (messages.at(-1)?.role === 'assistant' && !isPaused) {
    yield 'This model does not support assistant message prefill. The conversation must end with a user message.';
  }
  const callIds = new Set<string>();
  for (const [at, message] of messages.entries()) {
    const [before, after] = [messages[at - 1], messages[at + 1]];
    if (message.role === 'system' && (before?.role !== 'user' || after?.role === 'user')) {
      yield `${message.path}: a system message must follow a user turn, and be last or precede an assistant turn`;
    }
    for (const id of callsOf(message)) {
      if (callIds.has(id)) yield `${message.path}: \`tool_use\` ids must be unique`;
      callIds.add(id);
    }
    yield* pairingFaults(message, before);
    for (const block of message.blocks) yield* blockFaults(message.path, block);
  }
}

export function* blockFaults(path: string, block: Block): Generator<string> {
  if (block.type === 'text' && block.text === '') yield `${path}: text content blocks must be non-empty`;
  if (block.type === 'text' && !/\S/.test(block.text)) {
    yield `${path}: text content blocks must contain non-whitespace text`;
  }
  if (block.type !== 'tool_result') return;
  if (block.is_error && !textOf(block.content)) yield `${path}: content cannot be empty if \`is_error\` is true`;
  if (Array.isArray(block.content)) for (const inner of blocksOf(block.content)) yield* blockFaults(path, inner);
}

function* pairingFaults({ path, blocks }: Message, before: Message | undefined): Generator<string> {
  const open = new Set(before ? callsOf(before) : []);
  let leading = true;
  for (const block of blocks) {
    if (block.type !== 'tool_result') leading = false;
    else if (leading ? !open.delete(block.tool_use_id) : !open.has(block.tool_use_id)) {
      yield `${path}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${block.tool_use_id}`;
    }
  }
  if (open.size > 0) {
    yield `${before?.path}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${[...open].join(', ')}`;
  }
}

function callsOf({ blocks }: Message): string[] {
  return blocks.filter((block) => block.type === 'tool_use').map(({ id }) => id);
}

function mergeRoles({ messages }: Body): Message[] {
  const merged: Message[] = [];
  for (const [at, { role, content }] of messages.entries()) {
    const last = merged.at(-1);
    if (last?.role === role) last.blocks.push(...blocksOf(content));
    else merged.push({ role, path: `messages.${at}`, blocks: [...blocksOf(content)] });
  }
  return merged;
}
