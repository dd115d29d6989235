import { mkdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { KnownSecrets } from '../secrets/known-secrets.js';
import { isWithin } from '../../util/files.js';
import { inspect } from '../../util/inspect.js';
import { UserError } from '../../util/user-error.js';
import { openCapture } from './capture.js';
import { explainDenial, explainMask, refusalAt } from './denial.js';
import { removeForbidden } from './git-folders.js';
import { type Lease, openLaunchers } from './launchers.js';
import { type Layout, layoutOf } from './layout.js';
import { earlierNotice, killedNotice } from './limits.js';
import { Masks } from './masks.js';
import { present } from './output.js';
import { startPiped } from './piped.js';
import { systemProgram } from './sandbox.js';
import type { SandboxPolicy, Command, CommandResult, Piped, Program, Shell, WorkspaceView } from './types.js';
import { pathInView } from './view-paths.js';
import { Watchdog } from './watchdog.js';

const KILLED = 137;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const START_TIMEOUT_MS = 30_000;
const HAS_NUL = "The command holds a NUL character, which no shell can take. Write it as $'\\0' or with printf.";
const RESTARTED =
  '[The sandbox was restarted, as a file that it guards had changed. Background processes have ended.]\n';
const LAUNCHER_DIED =
  '\n[The shell was killed, and its background processes with it. The next command gets a new one.]';

/** No process starts until the first command, or `warm`. With a `view`, commands work in that and not in the workspace. */
export function openShell(policy: SandboxPolicy, view?: WorkspaceView): Shell {
  // Worked out once, before any command runs, so that nothing a command leaves behind can influence it.
  const layout = layoutOf(policy, view);
  const masks = new Masks(policy, layout);
  const watchdog = new Watchdog(policy);
  const launchers = openLaunchers(policy, layout, masks, watchdog);
  const secrets = new KnownSecrets(policy.env, policy.workspace);
  let warming: Promise<void> | undefined;

  const runOn = async ({ launcher, pipes, lostProcesses }: Lease, request: Command): Promise<CommandResult> => {
    const { command, outside, signal, timeoutMs } = request;
    if (outside) removeForbidden(layout.forbidden);
    // Before and after, since the command may remove an env file, or make one.
    secrets.refresh();
    const capture = openCapture();
    const start = outside ? layout.hostPath(request.cwd) : request.cwd;
    const folders = [start, policy.cwd, policy.workspace].map((path) => pathInView(path, policy.workspace, view));
    const connection = await pipes.connect([...folders, command], capture.add);

    const halt = new AbortController();
    const stop = (): void => halt.abort();
    const timer = setTimeout(() => halt.abort('timeout'), Math.min(timeoutMs, LONGEST_TIMER_MS));
    signal.addEventListener('abort', stop);
    const startedAt = performance.now();
    const exitCode = signal.aborted ? KILLED : await launcher.run(connection.slot, halt.signal);
    const durationMs = Math.round(performance.now() - startedAt);
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);

    const reported = connection.finish();
    const [planted] = removeForbidden(layout.forbidden);
    signal.throwIfAborted();

    secrets.refresh();
    const { output, spill } = present(capture.take(), secrets.redact, layout.spills);
    const cwd = reported?.startsWith('/') ? asSeenInside(reported, layout) : request.cwd;
    const mayBeDenied = exitCode !== 0 || /read-only file system|resource busy/i.test(output);
    const denial = planted
      ? `${refusalAt(planted, 'write', layout)} It was removed.`
      : policy.sandbox && !outside && mayBeDenied
        ? (explainMask(command, output, masks.files) ?? explainDenial(output, cwd, policy, layout))
        : undefined;
    const breach = exitCode === undefined ? launcher.claimBreach() : undefined;
    const death = breach ? `\n${killedNotice(breach)}` : LAUNCHER_DIED;
    return {
      exitCode: exitCode ?? KILLED,
      timedOut: !breach && halt.signal.aborted && (exitCode ?? KILLED) === KILLED,
      durationMs,
      output: (lostProcesses ? RESTARTED : '') + output + (exitCode === undefined ? death : ''),
      spill,
      denial,
      passedLimit: breach?.limit,
      cwd,
    };
  };

  const withEarlierBreaches = (result: CommandResult): CommandResult => {
    const untold = [...watchdog.claimUntold()];
    const notices = untold.map(([breach, ended]) => `${earlierNotice(breach, ended)}\n`).join('');
    return { ...result, output: notices + result.output, passedLimit: result.passedLimit ?? untold[0]?.[0].limit };
  };

  const pipe = async (program: Program): Promise<Piped> => {
    const purpose = { by: 'model', outside: false } as const;
    const request = { ...purpose, cwd: program.cwd, timeoutMs: START_TIMEOUT_MS, signal: new AbortController().signal };
    const startOn = async (lease: Lease): ReturnType<typeof startPiped> => {
      const piped = await startPiped(program, lease.pipes.folder, systemProgram('mkfifo', policy), (command) =>
        runOn(lease, { ...request, command }),
      );
      const errors = (): string => {
        const breach = lease.launcher.claimBreach();
        return piped.errors() + (breach ? `\n${killedNotice(breach)}` : '');
      };
      return { ...piped, errors };
    };
    // Two sandboxes must not mount one overlay at the same time.
    if (view) {
      const piped = await launchers.lend(purpose, startOn);
      return { ...piped, isOutdated: async () => false, stop: async () => piped.disconnect() };
    }
    const own = await launchers.reserve();
    const piped = await startOn(own).catch(async (error: unknown) => {
      await own.release();
      throw error;
    });
    return { ...piped, isOutdated: own.isOutdated, stop: () => own.release().finally(() => piped.disconnect()) };
  };

  return {
    layout,
    pipe,
    present(text) {
      const capture = openCapture();
      capture.add(Buffer.from(text));
      mkdirSync(layout.spills, { recursive: true, mode: 0o700 });
      secrets.refresh();
      return present(capture.take(), secrets.redact, layout.spills).output;
    },
    async run(request) {
      request.signal.throwIfAborted();
      const refusal = refusalOf(request, secrets);
      if (refusal) return { exitCode: 2, timedOut: false, durationMs: 0, output: refusal, cwd: request.cwd };
      if (!inspect(policy.workspace)?.isDirectory()) throw workspaceGone(policy);
      if (request.by === 'model') await warming;
      const result = await launchers.lend(request, (lease) => runOn(lease, request));
      return request.by === 'model' ? withEarlierBreaches(result) : result;
    },
    warm() {
      warming ??= launchers
        .lend({ by: 'model', outside: false }, async () => {})
        .catch(() => {})
        .finally(() => (warming = undefined));
    },
    hasBackground: () => launchers.hasBackground(),
    backgroundSince: () => launchers.backgroundSince(),
    stopBackground: () => launchers.stopBackground(),
    rest: () => launchers.rest(),
    async close() {
      watchdog.close();
      await launchers.close();
      removeForbidden(layout.forbidden);
    },
  };
}

export function workspaceGone({ workspace }: SandboxPolicy): UserError {
  return new UserError(`The workspace ${workspace} is gone. Put it back, then resume the goal.`);
}

function refusalOf({ command, by }: Command, secrets: KnownSecrets): string | undefined {
  if (command.includes('\0')) return HAS_NUL;
  // A command could write its text anywhere, so it may not contain the placeholder of a secret.
  const [placeholder] = by === 'model' ? secrets.placeholdersIn(command) : [];
  return (
    placeholder &&
    `The command was not run: ${placeholder} stands for a secret that you are not shown, and is not its value. Use the variable or the env file that holds it. To change a file that really has this text, use the edit tool.`
  );
}

/** A command outside the sandbox knows the private /tmp by its real path. */
function asSeenInside(path: string, { tmp, hostPath }: Layout): string {
  return isWithin(hostPath(tmp), path) ? join(tmp, relative(hostPath(tmp), path)) : path;
}
