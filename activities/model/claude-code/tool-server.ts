import type { Tool, ToolResultBlockParam } from '@anthropic-ai/sdk/resources/messages';
import { serverAndTool, theirName } from './names.js';

export interface McpRequest {
  id?: string | number;
  method: string;
  params?: { protocolVersion?: string; _meta?: Record<string, unknown> };
}

/** Beyond its usual limit, Claude Code would replace a result by the name of a file that the model cannot read. */
const WHOLE_RESULTS = { 'anthropic/maxResultSizeChars': 500_000 };

/**
 * Serves the conversation's tools. It runs none: the goal's own loop finds the calls in the reply, as with any model,
 * and a call stays unanswered until that loop is ready for the next request.
 */
export class ToolServer {
  private readonly results = new Map<string, object>();
  private readonly waiting = new Map<string, (result: object) => void>();
  private readonly answered = new Set<string>();

  constructor(private readonly tools: readonly Tool[]) {}

  get names(): string[] {
    return [...new Set(this.tools.map(({ name }) => serverAndTool(name).server))];
  }

  get theirNames(): string[] {
    return this.tools.map(({ name }) => theirName(name));
  }

  async serve(server: string, { method, params }: McpRequest): Promise<object> {
    if (method === 'initialize') {
      return {
        protocolVersion: params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: server, version: '1' },
      };
    }
    if (method === 'tools/list') return { tools: this.toolsOf(server) };
    if (method !== 'tools/call') return {};
    const id = String(params?._meta?.['claudecode/toolUseId']);
    const result = this.results.get(id) ?? (await new Promise<object>((resolve) => this.waiting.set(id, resolve)));
    this.results.delete(id);
    this.waiting.delete(id);
    this.answered.add(id);
    return result;
  }

  answer({ tool_use_id: id, content = '', is_error: isError = false }: ToolResultBlockParam): void {
    const blocks = typeof content === 'string' ? [{ type: 'text' as const, text: content }] : content;
    const result = {
      isError,
      content: blocks.map((block) =>
        block.type === 'image' && block.source.type === 'base64'
          ? { type: 'image', data: block.source.data, mimeType: block.source.media_type }
          : block,
      ),
    };
    this.results.set(id, result);
    this.waiting.get(id)?.(result);
  }

  hasAnswered(id: string): boolean {
    return this.answered.has(id);
  }

  private toolsOf(wanted: string): object[] {
    return this.tools.flatMap(({ name, description, input_schema: inputSchema }) => {
      const { server, tool } = serverAndTool(name);
      return server === wanted ? { name: tool, description, inputSchema, _meta: WHOLE_RESULTS } : [];
    });
  }
}
