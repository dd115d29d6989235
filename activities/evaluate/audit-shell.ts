import { join, relative } from 'node:path';
import { addAbortSignal } from 'node:stream';
import { z } from 'zod';
import { duration, oneLine } from '../../workflows/words.js';
import type { GuardDecision } from '../guard/types.js';
import type { Journal } from '../journal/journal.js';
import type { ThrowawayShell } from '../sandbox/shell/throwaway.js';
import type { Settings } from '../store/settings.js';
import type { Control } from '../tools/control.js';
import { type Call, defineTool, failure, success, type Tool, type ToolResult } from '../tools/tool.js';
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

/** Runs the audit's commands. The copy of the workspace is made for the first of them. */
export class AuditShell {
  private shell: ThrowawayShell | undefined;
  private cwd = '';

  readonly tool: Tool = defineTool({
    name: 'bash',
    description:
      'Run a bash command in a throwaway copy of the workspace. The directory, files and background processes persist ' +
      'between calls. The other tools show the real workspace, without your changes, except that read also shows an image that you made here or in /tmp.',
    input: INPUT,
    run: ({ command, timeout_seconds = TIMEOUT_SECONDS.usual }, call) =>
      this.run(command, timeout_seconds * 1000, call),
  });

  constructor(
    private readonly journal: Journal,
    private readonly settings: Pick<Settings, 'workspace' | 'cwd'>,
    private readonly open: () => Promise<ThrowawayShell>,
    /** The guard's answer, with no regard to approvals or the allow list. */
    private readonly guard: (command: string, cwd: string, shell: ThrowawayShell) => Promise<GuardDecision>,
    private readonly control: Control,
  ) {}

  async close(): Promise<void> {
    const { shell } = this;
    this.shell = undefined;
    await shell?.close();
  }

  /** It is read from inside the copy, so that it is exactly what the audit's commands see at that path. */
  async image(path: string): Promise<Buffer | undefined> {
    if (!this.shell || path.includes('\0')) return undefined;
    const cat = await this.shell.pipe({ argv: [...PRINT_FILE, path], env: {}, cwd: this.cwd });
    const signal = AbortSignal.any([this.control.signal, AbortSignal.timeout(READ_TIMEOUT_MS)]);
    return imageBytesIn(addAbortSignal(signal, cat.stdout))
      .catch(() => undefined)
      .finally(() => cat.stop());
  }

  private async run(command: string, timeoutMs: number, call: Call): Promise<ToolResult> {
    const { journal, control } = this;
    const { auditCall, auditResults } = journal.state.evaluation;
    if (auditCall === call.id) return failure(CUT_OFF);
    // A new conversation must not find what an abandoned one left in the copy.
    if (auditResults.length === 0) await this.close();
    const note = !this.shell && auditResults.length > 0 && FRESH_COPY;
    const shell = await this.opened();
    const refusal = await this.refusalOf(command, shell);
    if (refusal) return failure(`\`${oneLine(command, 100)}\` was refused. ${refusal}`);

    journal.append({ type: 'call', ...call, tool: 'bash', what: command, outside: false });
    await journal.flush();
    control.doing(`audit: $ ${command}`);
    const request = { command, by: 'model', cwd: this.cwd, outside: false, timeoutMs, signal: control.signal } as const;
    const { exitCode, timedOut, output, cwd, denial } = await shell.run(request);
    this.cwd = cwd;
    const ending = timedOut ? `[killed after its timeout of ${duration(timeoutMs)}]` : `[exit code ${exitCode}]`;
    const lines = [note, `$ ${headAndTail(command, 2000)}`, headAndTail(output.trimEnd(), 7000), ending, denial];
    return { ...success(lines.filter(Boolean).join('\n')), ran: { command, exitCode, timedOut, outside: false, cwd } };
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
    if (this.shell) return this.shell;
    this.control.doing('copying the workspace for the audit');
    this.shell = await this.open();
    this.cwd = join(this.shell.workspace, relative(this.settings.workspace, this.settings.cwd));
    return this.shell;
  }
}
