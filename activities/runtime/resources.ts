import type { Checkpoints } from '../checkpoint/types.js';
import { ProtectedFiles } from '../evaluate/protect/protected-files.js';
import { ImageStore } from '../journal/image-store.js';
import type { Journal } from '../journal/journal.js';
import { Provider } from '../model/provider.js';
import { type Files, openFiles } from '../sandbox/files/files.js';
import { openShell } from '../sandbox/shell/shell.js';
import type { SandboxPolicy, Shell } from '../sandbox/shell/types.js';
import { readActions, settingsAfter } from '../store/actions.js';
import { checkpointsOf } from '../store/checkpoints.js';
import type { Caller, GoalFolder } from '../store/goal-folder.js';
import type { Settings } from '../store/settings.js';
import { McpServers } from '../tools/mcp/servers.js';
import { SharedWorkspace } from '../tools/workspace/shared-workspace.js';
import { TurnCheckpoints } from '../tools/workspace/turn-checkpoints.js';
import { noteUncommitted } from '../tools/workspace/users-work.js';
import { trustedPath } from '../util/programs.js';

/** What a goal keeps open from one activity to the next, so that its servers live on and nothing is read twice. */
export class Resources {
  readonly provider: Provider;
  readonly shell: Shell;
  readonly files: Files;
  readonly images: ImageStore;
  readonly mcp: McpServers;
  readonly store: Checkpoints;
  readonly shared: SharedWorkspace;
  readonly checkpoints: TurnCheckpoints;
  readonly protectedFiles: ProtectedFiles;

  constructor(
    readonly folder: GoalFolder,
    readonly journal: Journal,
    readonly caller: Caller,
    settings: Settings,
    readonly policy: SandboxPolicy,
  ) {
    const { workspace } = settings;
    this.provider = new Provider(withTrustedPath(caller, settings), workspace, folder.home);
    this.shell = openShell(policy);
    this.files = openFiles(policy);
    this.images = new ImageStore(folder.file('images'));
    this.mcp = new McpServers(this.shell, workspace, caller.env);
    this.store = checkpointsOf(folder, workspace);
    this.shared = new SharedWorkspace(workspace, this.store, journal, this.shell);
    this.protectedFiles = new ProtectedFiles(folder, settingsAfter(readActions(folder.path).slice(0, 1)), this.store);
    this.checkpoints = new TurnCheckpoints(this.store, journal, this.shared, () =>
      Promise.all([this.protectedFiles.atStart(), noteUncommitted(folder, workspace)]),
    );
  }

  /** Gives up the processes that an idle goal can do without. */
  async rest(): Promise<void> {
    await Promise.all([this.shell.rest(), this.provider.rest()]);
  }

  /** Resolves once the goal's processes are gone. It also ends a checkpoint that is under way. */
  async close(): Promise<void> {
    await Promise.allSettled([
      this.provider.rest(),
      this.mcp.close(),
      this.shell.close(),
      this.store.close({ save: true }),
    ]);
    this.shared.close();
  }
}

/** Claude Code runs outside the sandbox, and must start no program that the goal has written. */
function withTrustedPath(caller: Caller, { workspace, write }: Settings): Caller {
  const PATH = trustedPath(caller.env.PATH, workspace, ...write);
  return { ...caller, env: { ...caller.env, PATH } };
}
