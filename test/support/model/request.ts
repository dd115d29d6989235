import type { IncomingHttpHeaders } from 'node:http';
import { imagesOf, type SentImage } from './images.js';
import { type Body, blocksOf, textOf } from './prompt.js';

export type RequestKind = 'work' | 'summary' | 'criteria' | 'verdict' | 'audit';

export interface Evidence {
  id: string;
  kind: 'check' | 'command' | 'changed files' | 'diff' | 'test changes' | 'read' | 'closing message';
  stale: boolean;
  /** The line that labels it. */
  line: string;
}

const TURN = /<turn number="(\d+)"/;
const CRITERION = /^(C\d+): /gm;
const EVIDENCE = /^\[(E\d+)\] (check|command|changed files|diff|test changes|read|closing message).*/gm;

/** A request as a script sees it. Its views are worked out when asked for, so that unused ones cost nothing. */
export class ModelRequest {
  readonly kind: RequestKind;

  constructor(
    readonly body: Body,
    readonly headers: IncomingHttpHeaders,
    /** Aborted once the exchange is over: answered, or given up by the client. */
    readonly signal: AbortSignal,
  ) {
    this.kind = kindOf(body);
  }

  get key(): string | undefined {
    return this.headers.authorization?.replace(/^Bearer /, '') ?? this.headers['x-api-key']?.toString();
  }

  get system(): string {
    return textOf(this.body.system);
  }

  /** All that the model was told in messages, tool results included. */
  get text(): string {
    const told = this.body.messages.filter(({ role }) => role !== 'assistant');
    return told.map(({ content }) => textOf(content)).join('\n');
  }

  /** What the model was told since its last reply. */
  get latest(): string {
    return textOf(this.#latestBlocks());
  }

  /** The results of the last reply's tool calls. */
  get results(): { text: string; isError: boolean }[] {
    return this.#latestBlocks()
      .filter((block) => block.type === 'tool_result')
      .map((block) => ({ text: textOf(block.content), isError: block.is_error === true }));
  }

  /** The images among those results. */
  get images(): SentImage[] {
    return imagesOf(this.#latestBlocks());
  }

  get turn(): number {
    return this.#turnStart().turn;
  }

  /** 1 for the first request of a turn, or of a conversation. A retried request has the same step. */
  get step(): number {
    return this.body.messages.slice(this.#turnStart().at).filter(({ role }) => role === 'assistant').length + 1;
  }

  /** The ids of the criteria in a verdict request. */
  get criteria(): string[] {
    return [...new Set(Array.from(this.text.matchAll(CRITERION), ([, id = '']) => id))];
  }

  get evidence(): Evidence[] {
    return Array.from(this.text.matchAll(EVIDENCE), ([line, id = '', kind]) => ({
      id,
      kind: kind as Evidence['kind'],
      stale: line.includes('STALE'),
      line,
    }));
  }

  #latestBlocks(): ReturnType<typeof blocksOf> {
    const { messages } = this.body;
    const lastReply = messages.findLastIndex(({ role }) => role === 'assistant');
    return messages.slice(lastReply + 1).flatMap(({ content }) => blocksOf(content));
  }

  #turnStart(): { turn: number; at: number } {
    for (const [at, { role, content }] of [...this.body.messages.entries()].reverse()) {
      const opening = blocksOf(content).findLast((block) => block.type === 'text' && TURN.test(block.text));
      if (role === 'user' && opening) return { turn: Number(TURN.exec(textOf([opening]))?.[1]), at };
    }
    return { turn: 1, at: 0 };
  }
}

function kindOf({ output_config, system, messages, tools }: Body): RequestKind {
  const format = output_config?.format?.schema ?? tools?.find(({ name }) => name === 'StructuredOutput');
  const asked = format ? JSON.stringify(format) : textOf(system);
  if (asked.includes('"sameMissing"'))
    return tools?.some(({ name }) => /^(mcp__goal__)?bash$/.test(name)) ? 'audit' : 'verdict';
  if (asked.includes('"provable"')) return 'criteria';
  // Claude Code passes on what is said in mid-turn as a system message, and may add one of its own.
  const latest = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1);
  const lastTexts = latest.map(({ content }) => blocksOf(content).findLast((block) => block.type === 'text'));
  return lastTexts.some((block) => /^<compaction>/m.test(block?.text ?? '')) ? 'summary' : 'work';
}
