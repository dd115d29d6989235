import { randomUUID } from 'node:crypto';
import { EventEmitter, on, once } from 'node:events';
import { createInterface } from 'node:readline';
import { APIConnectionError, APIUserAbortError } from '@anthropic-ai/sdk';
import type { ContentBlockParam, RawMessageStreamEvent, Tool } from '@anthropic-ai/sdk/resources/messages';
import { oneLine } from '../../../workflows/words.js';
import type { Message } from '../../journal/conversation.js';
import type { ProcessTree } from '../../sandbox/shell/process-tree.js';
import { attempt } from '../../util/inspect.js';
import { KnownFault } from '../faults.js';
import type { Events } from '../stream.js';
import { type Event, errorFrom, type PlanUsage } from './events.js';
import { type Installation, launch, type Options } from './launch.js';
import { asTheirs } from './names.js';
import { ToolServer } from './tool-server.js';

interface Prompt {
  system: string;
  tools: readonly Tool[];
  /** The JSON schema of the answer, if one is wanted. */
  format: object | undefined;
}

/** About a minute of tries. One that is killed, or that is being updated, works again long before that. */
const MAX_EXITS = 8;
/** As long as the SDK waits for a reply to begin. */
const PATIENCE_MS = 10 * 60_000;

/** One process of Claude Code, which holds one conversation and is allowed one request at a time. */
export class Session {
  plan: PlanUsage | undefined;
  /** It has sent a request that has been neither answered in full nor refused, and so may have been billed. */
  isRequesting = false;
  private readonly tree: ProcessTree;
  private readonly tools: ToolServer;
  /** It has the `stream` of the reply under way, each `result` and `response`, and an `error` after which the process is of no use. */
  private readonly events = new EventEmitter().on('error', () => undefined);
  private failure: Error | undefined;
  private isAsked = false;
  private stderr = '';

  constructor(
    installation: Installation,
    private readonly options: Omit<Options, 'servers'>,
    { system, tools, format }: Prompt,
  ) {
    this.tools = new ToolServer(tools);
    const servers = this.tools.names;
    this.tree = launch(installation, { ...options, servers });
    const { child } = this.tree;
    child.stderr.setEncoding('utf8').on('data', (chunk: string) => (this.stderr = (this.stderr + chunk).slice(-2000)));
    createInterface({ input: child.stdout })
      .on('line', (line) => this.take(attempt(() => JSON.parse(line) as Event)))
      .on('close', () => this.fail(this.exited()));
    this.control('initialize', { sdkMcpServers: servers, systemPrompt: [system], jsonSchema: format });
  }

  get isUsable(): boolean {
    return this.failure === undefined;
  }

  /** Gives a new process the conversation so far, at no cost, and gets the reply to its last message. */
  async begin(messages: readonly Message[], signal: AbortSignal): Promise<Events> {
    for (const { role, content } of messages.slice(0, -1)) {
      if (role === 'assistant') {
        const message = {
          id: `msg_${randomUUID()}`,
          type: 'message',
          role,
          model: this.options.model,
          content: asTheirs(content),
        };
        this.write({ type: role, message, parent_tool_use_id: null });
      } else {
        // It queues the user's messages but not the model's, so each must be taken in before the next is sent.
        this.say(content, { shouldQuery: false });
        await this.next('result', signal);
      }
    }
    return this.reply(() => this.say(messages.at(-1)?.content ?? []), signal);
  }

  /** Gets the reply to the message that follows its last one. */
  goOn({ content }: Message, signal: AbortSignal): Promise<Events> {
    return this.reply(() => {
      // Words that come before the results arrive with them.
      const words = content.filter((block) => block.type !== 'tool_result');
      if (words.length > 0) this.say(words);
      for (const block of content) if (block.type === 'tool_result') this.tools.answer(block);
    }, signal);
  }

  close(): Promise<void> {
    this.failure ??= new APIConnectionError({ message: 'Claude Code was stopped' });
    return this.tree.destroy();
  }

  /** Resolves once the provider has begun to answer. */
  private async reply(ask: () => void, signal: AbortSignal): Promise<Events> {
    const stream = on(this.events, 'stream', { signal }) as AsyncIterable<[RawMessageStreamEvent]>;
    this.isAsked = true;
    ask();
    await this.next('stream', signal);
    return this.untilStop(stream, signal);
  }

  private async *untilStop(stream: AsyncIterable<[RawMessageStreamEvent]>, signal: AbortSignal): Events {
    for await (const [event] of stream) {
      // It refuses a name that lacks its prefix, while we run that call.
      const call = event.type === 'content_block_start' && event.content_block;
      if (call && call.type === 'tool_use' && !this.tools.theirNames.includes(call.name)) this.noteOwnAnswer();
      yield event;
      if (event.type === 'message_stop') break;
    }
    // It tells of a change in the plan's usage just after the reply, and before it answers any question of ours.
    this.control('mcp_status');
    await this.next('response', signal);
  }

  private async next(event: 'stream' | 'result' | 'response', signal: AbortSignal): Promise<void> {
    if (this.failure) throw this.failure;
    const timer = setTimeout(() => this.fail(new APIUserAbortError()), PATIENCE_MS);
    await once(this.events, event, { signal }).finally(() => clearTimeout(timer));
  }

  private take(event: Event | undefined): void {
    switch (event?.type) {
      case 'stream_event':
        // This reply would be to another conversation than the journal's.
        if (event.event.type === 'message_start' && this.failure) return this.fail(this.failure);
        if (event.event.type === 'message_stop') this.isAsked = this.isRequesting = false;
        return void this.events.emit('stream', event.event);
      case 'control_request':
        return void this.serve(event);
      case 'control_response':
        return void this.events.emit('response');
      case 'rate_limit_event':
        return void (this.plan = event.rate_limit_info);
      case 'assistant':
        // Once the reply is whole, its stop reason says all.
        if (!event.error || !this.isAsked) return;
        this.isRequesting = false;
        return this.fail(errorFrom(event, this.plan));
      case 'result':
        if (event.is_error) return this.fail(this.exited(event.result ?? event.errors?.join(' ')));
        return void this.events.emit('result');
      case 'user':
        return this.noteResults(event.message.content);
      case 'system':
        if (event.tools) return this.requireTools(event.tools);
        if (event.status !== 'requesting') return;
        // Unasked, it is about to retry or nudge the model, which would be neither journaled nor within the budget.
        return this.isAsked ? void (this.isRequesting = true) : void this.close();
      default:
    }
  }

  /** Once it has answered a call by itself, as it does one of an unknown tool, its conversation is no longer ours. */
  private noteResults(content: string | ContentBlockParam[]): void {
    const isOwn = (block: ContentBlockParam): boolean =>
      block.type === 'tool_result' && !this.tools.hasAnswered(block.tool_use_id);
    if (typeof content !== 'string' && content.some(isOwn)) this.noteOwnAnswer();
  }

  private noteOwnAnswer(): void {
    this.failure ??= this.exited('it answered a call by itself');
  }

  private requireTools(offered: readonly string[]): void {
    const denied = this.tools.theirNames.find((name) => !offered.includes(name));
    if (!denied) return;
    const why = `Claude Code keeps the tool ${denied} from the model. Remove the rule that denies it from your Claude Code settings; then run \`goal resume\`.`;
    this.fail(new KnownFault({ kind: 'lasting', why }));
  }

  private async serve({
    request_id,
    request: { server_name = '', message },
  }: Event & { type: 'control_request' }): Promise<void> {
    const result = message && (await this.tools.serve(server_name, message));
    const response = result
      ? { subtype: 'success', request_id, response: { mcp_response: { jsonrpc: '2.0', id: message.id ?? 0, result } } }
      : { subtype: 'error', request_id, error: 'Nobody is here to answer.' };
    this.write({ type: 'control_response', response });
  }

  /** `client_composed` keeps it from reading the files that a text names with `@`. */
  private say(content: readonly ContentBlockParam[], more: object = {}): void {
    this.write({
      type: 'user',
      message: { role: 'user', content },
      parent_tool_use_id: null,
      client_composed: true,
      ...more,
    });
  }

  private control(subtype: string, more: object = {}): void {
    this.write({ type: 'control_request', request_id: randomUUID(), request: { subtype, ...more } });
  }

  private write(line: object): void {
    this.tree.child.stdin.write(`${JSON.stringify(line)}\n`);
  }

  private exited(said = this.stderr): Error {
    return new KnownFault({
      kind: 'passing',
      why: `Claude Code stopped (${oneLine(said, 400) || 'it gave no reason'})`,
      mostTries: MAX_EXITS,
    });
  }

  private fail(error: Error): void {
    this.failure ??= error;
    this.events.emit('error', error);
    void this.close();
  }
}
