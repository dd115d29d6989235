import type { Tool as ToolDefinition } from '@anthropic-ai/sdk/resources/messages';
import type { Outcome } from '../../../workflows/state/after-report.js';
import { oneLine } from '../../../workflows/words.js';
import type { Ran, Role } from '../../journal/entries.js';
import type { Journal } from '../../journal/journal.js';
import { placeholdersIn } from '../../sandbox/secrets/placeholder.js';
import { type McpServer, toolPrefix } from '../../store/mcp-server.js';
import { headAndTail } from '../../util/excerpts.js';
import { errorMessage } from '../../util/files.js';
import { OUTCOME_UNKNOWN } from '../calls.js';
import type { Control } from '../control.js';
import type { ShowImage } from '../images/show-image.js';
import { type Call, failure, success, type ToolResult, type ToolSet } from '../tool.js';
import type { Connection, ServerFault } from './connection.js';
import { anyTool, anyToolName, definitionsFor, toolName } from './definitions.js';
import { callText, type McpCall } from './permission.js';
import { contentOf } from './result.js';
import type { McpServers } from './servers.js';

/** What differs between the working model's use of a server and the audit's. */
export interface McpUser {
  role: Role;
  servers(): Promise<McpServers>;
  /** A tool that would always be refused is not offered. */
  offers(call: McpCall): boolean;
  /** Runs something that may change files. */
  changing<Result>(work: () => Promise<Result>): Promise<Result>;
  /** Whether this call was begun before a crash. */
  hasBegun(call: Call): boolean;
  /** Gets permission and journals the call, and only then acts. */
  once(call: Call, wanted: McpCall, act: () => Promise<ToolResult>): Promise<ToolResult | Outcome>;
}

const FAULT_CHARS = 2000;

/** The tools of one MCP server. */
export class ServerTools implements ToolSet {
  readonly prefix: string;

  constructor(
    private readonly server: McpServer,
    private readonly user: McpUser,
    private readonly journal: Journal,
    private readonly showImage: ShowImage,
    private readonly control: Control,
  ) {
    this.prefix = toolPrefix(server.name);
  }

  async definitions(): Promise<ToolDefinition[]> {
    const connection = await this.connect();
    if (typeof connection === 'string') return [anyTool(this.server.name, connection)];
    const { server, user } = this;
    const offered = connection.tools.filter(({ name, annotations, inputSchema }) => {
      const input = inputSchema.required?.includes('url') ? { url: 'http://localhost' } : {};
      return user.offers({ server, tool: name, isReadOnly: annotations?.readOnlyHint === true, input });
    });
    return definitionsFor(server.name, offered, connection.instructions);
  }

  async run(name: string, given: unknown, call: Call): Promise<ToolResult | Outcome> {
    const { server, user } = this;
    if (user.hasBegun(call)) return OUTCOME_UNKNOWN;
    const connection = await this.connect();
    if (typeof connection === 'string') return failure(`Nothing was done. ${connection}`);

    const isAny = name === anyToolName(server.name);
    const { tool: asked, input } = isAny ? ((given ?? {}) as Record<string, unknown>) : { tool: name, input: given };
    const tool = connection.tools.find((each) => asked === (isAny ? each.name : toolName(server.name, each.name)));
    if (!tool) {
      const list = connection.tools.map(({ name, description = '' }) => `${name}: ${oneLine(description, 100)}`);
      const text = await this.present(`The tools of ${server.name} are:\n${list.join('\n')}`);
      return asked === undefined ? success(text) : failure(`There is no such tool. ${text}`);
    }
    if (input === undefined) return success(await this.present(JSON.stringify(tool)));
    if (typeof input !== 'object' || input === null) return failure('Nothing was done: the input must be an object.');
    const [placeholder] = placeholdersIn(JSON.stringify(input));
    if (placeholder) return failure(`Nothing was done: ${placeholder} stands for a secret, and is not its value.`);

    const isReadOnly = tool.annotations?.readOnlyHint === true;
    const wanted = { server, tool: tool.name, isReadOnly, input: input as McpCall['input'] };
    // Even a tool that is marked read-only may write a file.
    return user.once(call, wanted, () => user.changing(() => this.call(connection, wanted)));
  }

  private async call(connection: Connection, wanted: McpCall): Promise<ToolResult> {
    const { server, control } = this;
    const { turn, commands } = this.journal.state;
    const command = callText(wanted);
    const hasLostState = this.user.role === 'work' && commands.restartedServers.has(server.name);
    const note = hasLostState ? '[The server was restarted, so what earlier calls left open in it is gone.]\n' : '';
    const ran = (isError: boolean, timedOut = false): Ran => {
      const outside = server.type !== 'stdio';
      return { command, exitCode: Number(isError), timedOut, outside, cwd: turn.cwd, server: server.name };
    };
    control.doing(command);
    const answer = await connection
      .call(wanted.tool, wanted.input, control.signal)
      .catch((fault: ServerFault) => fault);
    control.signal.throwIfAborted();
    if (answer instanceof Error) {
      const why = headAndTail(await this.present(answer.message), FAULT_CHARS);
      const text = `The MCP server ${server.name} failed, so the call may have done all, part or none of its work. The next call starts the server again. The cause: ${why}`;
      return { ...failure(text), ran: ran(true, answer.timedOut) };
    }
    const { text, images } = await contentOf(answer, this.showImage);
    const isError = answer.isError === true;
    return { content: [...success(note + (await this.present(text))).content, ...images], isError, ran: ran(isError) };
  }

  /** A string result says why the server could not be started. */
  private async connect(): Promise<Connection | string> {
    const { server, user, journal, control } = this;
    const servers = await user.servers();
    const running = await servers.running(server);
    if (running) return running;
    control.doing(`starting the MCP server ${server.name}`);
    const started = await user.changing(() => servers.start(server, control.signal).catch(errorMessage));
    control.signal.throwIfAborted();
    if (typeof started !== 'string') {
      journal.append({ type: 'mcp_start', role: user.role, server: server.name });
      return started;
    }
    const fault = headAndTail(servers.shell.present(started), FAULT_CHARS);
    journal.append({ type: 'mcp_start', role: user.role, server: server.name, fault });
    return `The MCP server ${server.name} could not be started: ${fault}`;
  }

  private async present(text: string): Promise<string> {
    return (await this.user.servers()).shell.present(text);
  }
}
