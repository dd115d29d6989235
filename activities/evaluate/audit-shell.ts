import { join, relative } from 'node:path';
import { addAbortSignal } from 'node:stream';
import { z } from 'zod';
import { oneLine } from '../../workflows/words.js';
import type { GuardDecision } from '../guard/types.js';
import type { Journal } from '../journal/journal.js';
import type { ThrowawayShell } from '../sandbox/shell/throwaway.js';
import type { Settings } from '../store/settings.js';
import { exitLine } from '../tools/commands.js';
import type { Control } from '../tools/control.js';
import { callText, isOpenToAudit } from '../tools/mcp/permission.js';
import type { McpUser } from '../tools/mcp/server-tools.js';
import { McpServers } from '../tools/mcp/servers.js';
import { type Call, defineTool, failure, success, type Tool, type ToolResult } from '../tools/tool.js';
import type { Environment } from '../util/environment.js';
import { headAndTail } from '../util/excerpts.js';
import { imageBytesIn } from '../util/image-bytes.js';

const TIMEOUT_SECONDS = { usual: 300, max: 3600 };
const INPUT = z.object({
  command: z.string().min(1),
  timeout_seconds: z
    .number()
    .positive()
    .max(TIMEOUT_SECONDS.max)
    .optional()
    .describe(`Default ${TIMEOUT_SECONDS.usual}.`),
});
const PRINT_FILE = ['/bin/sh', '-c', '[ -f "$1" ] && exec cat <"$1"', 'sh'] as const;
const READ_TIMEOUT_MS = 30_000;
const FRESH_COPY = '[The audit was interrupted, so this is a fresh copy: what your earlier commands made is gone.]';
const CUT_OFF =
  'The orchestrator stopped while this command was running, and it was not run again. Its effects over the network, if any, are unknown.';

const MCP_REFUSED =
  "It would need the user's approval, which an audit cannot ask for. You may call read-only tools, and open a page on localhost. Do the rest with a script.";

/** Runs the audit's commands and its own MCP servers. The copy of the workspace is made when it is first needed. */
export class AuditShell {
  private shell: ThrowawayShell | undefined;
  private servers: McpServers | undefined;
  private isUsed = false;
  private cwd = '';

  readonly tool: Tool = defineTool({
    name: 'bash',
    description:
      'Run a bash command in a throwaway copy of the workspace. The directory, files and background processes persist ' +
      'between calls. The other tools show the real workspace, without your changes, except that read also shows an image that you made here or in $TMPDIR.',
    input: INPUT,
    run: ({ command, timeout_seconds = TIMEOUT_SECONDS.usual }, call) =>
      this.run(command, timeout_seconds * 1000, call),
  });

  constructor(
    private readonly journal: Journal,
    private readonly settings: Pick<Settings, 'workspace' | 'cwd' | 'rules' | 'ask' | 'network'>,
    private readonly open: () => Promise<ThrowawayShell>,
    /** The guard's answer, with no regard to approvals or the allow list. */
    private readonly guard: (command: string, cwd: string, shell: ThrowawayShell) => Promise<GuardDecision>,
    private readonly control: Control,
  ) {}

  async close(): Promise<void> {
    const { shell, servers } = this;
    [this.shell, this.servers, this.isUsed] = [undefined, undefined, false];
    await servers?.close();
    await shell?.close();
  }

  /** `env` holds the secrets of the servers' headers. */
  mcpUser(env: Environment): McpUser {
    return {
      role: 'audit',
      servers: async () => {
        const shell = await this.opened();
        return (this.servers ??= new McpServers(shell, shell.workspace, env));
      },
      offers: (call) => isOpenToAudit(call, this.settings),
      changing: (work) => work(),
      hasBegun: ({ id }) => this.journal.state.evaluation.auditCall === id,
      once: async (call, wanted, act) => {
        if (!isOpenToAudit(wanted, this.settings)) return failure(`${wanted.tool} was refused. ${MCP_REFUSED}`);
        const what = callText(wanted);
        const note = await this.begin(call, 'mcp', what);
        const { content, ...result } = await act();
        // Evidence must say what was asked, as that of a command does.
        const heading = success([note, `$ ${headAndTail(what, 2000)}`].filter(Boolean).join('\n'));
        return { ...result, content: [...heading.content, ...content] };
      },
    };
  }

  /** It is read from inside the copy, so that it is exactly what the audit's commands see at that path. */
  async image(path: string): Promise<Buffer | undefined> {
    if (!this.shell || this.journal.state.evaluation.auditCall === undefined || path.includes('\0')) return undefined;
    const cat = await this.shell.pipe({ argv: [...PRINT_FILE, path], env: {}, cwd: this.cwd });
    const signal = AbortSignal.any([this.control.signal, AbortSignal.timeout(READ_TIMEOUT_MS)]);
    return imageBytesIn(addAbortSignal(signal, cat.stdout))
      .catch(() => undefined)
      .finally(() => cat.stop());
  }

  private async run(command: string, timeoutMs: number, call: Call): Promise<ToolResult> {
    const { journal, control } = this;
    if (journal.state.evaluation.auditCall === call.id) return failure(CUT_OFF);
    const shell = await this.opened();
    const refusal = await this.refusalOf(command, shell);
    if (refusal) return failure(`\`${oneLine(command, 100)}\` was refused. ${refusal}`);

    const note = await this.begin(call, 'bash', command);
    control.doing(`audit: $ ${command}`);
    const request = { command, by: 'model', cwd: this.cwd, outside: false, timeoutMs, signal: control.signal } as const;
    const { exitCode, timedOut, output, cwd, denial } = await shell.run(request);
    this.cwd = cwd;
    const ending = exitLine({ exitCode, timedOut }, timeoutMs);
    const lines = [note, `$ ${headAndTail(command, 2000)}`, headAndTail(output.trimEnd(), 7000), ending, denial];
    return { ...success(lines.filter(Boolean).join('\n')), ran: { command, exitCode, timedOut, outside: false, cwd } };
  }

  /** Journals a call. It gives a note if the audit's earlier calls were made in a copy that is gone. */
  private async begin(call: Call, tool: string, what: string): Promise<string | false> {
    const { journal, isUsed } = this;
    journal.append({ type: 'call', ...call, tool, what, outside: false });
    await journal.flush();
    this.isUsed = true;
    return !isUsed && journal.state.evaluation.auditResults.length > 0 && FRESH_COPY;
  }

  private async refusalOf(command: string, shell: ThrowawayShell): Promise<string | undefined> {
    // Where the copy has another path, there may be no sandbox to protect the real workspace.
    if (command.replaceAll(shell.workspace, '').includes(this.settings.workspace)) {
      return `It names the real workspace. Your copy is ${shell.workspace}.`;
    }
    const guarded = await this.guard(command, this.cwd, shell);
    if (guarded.decision === 'refuse') return guarded.message;
    if (guarded.decision === 'allow' && !guarded.outside) return undefined;
    return `It would need the user's approval (${guarded.operation}), which an audit cannot ask for. Find out another way.`;
  }

  private async opened(): Promise<ThrowawayShell> {
    // A new conversation must not find what an abandoned one left in the copy.
    if (this.isUsed && this.journal.state.evaluation.auditCall === undefined) await this.close();
    if (this.shell) return this.shell;
    this.control.doing('copying the workspace for the audit');
    this.shell = await this.open();
    this.cwd = join(this.shell.workspace, relative(this.settings.workspace, this.settings.cwd));
    return this.shell;
  }
}
