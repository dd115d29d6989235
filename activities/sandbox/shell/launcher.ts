import { UserError } from '../../util/user-error.js';
import type { ProcessTree } from './process-tree.js';

export interface Launcher {
  isAlive(): boolean;
  /** One command at a time. Gives its exit code, or undefined if the launcher died first. */
  run(slot: string, halt: AbortSignal): Promise<number | undefined>;
  /** Whether anything that a command left behind still runs. */
  isBusy(): Promise<boolean>;
  /** When the earliest command that has left something running was started, in epoch ms. */
  busySince(): Promise<number | undefined>;
  close(): Promise<void>;
}

/**
 * How long a launcher has to stop a command before it is killed with all its processes. An abort is more urgent than a
 * timeout.
 */
const PATIENCE_MS = { abort: 600, timeout: 3000, answer: 30_000 };

/** The worker's end of the launcher script's protocol. Resolves once the launcher is ready. */
export async function openLauncher(tree: ProcessTree): Promise<Launcher> {
  const { child } = tree;
  let closing: Promise<void> | undefined;
  let unread = '';
  let wake = (): void => {};
  /** In order. The launcher numbers them from 1. */
  const commands: { startedAt: number; group?: number }[] = [];

  const close = (): Promise<void> => {
    closing ??= tree.destroy();
    wake();
    return closing;
  };
  const closeLater = (ms: number): NodeJS.Timeout => setTimeout(() => void close(), ms);
  const answer = async (patienceMs?: number): Promise<string | undefined> => {
    const timer = patienceMs === undefined ? undefined : closeLater(patienceMs);
    while (!unread.includes('\n') && !closing) await new Promise<void>((resolve) => (wake = resolve));
    clearTimeout(timer);
    const end = unread.indexOf('\n');
    const line = end < 0 ? undefined : unread.slice(0, end);
    unread = unread.slice(end + 1);
    return line;
  };

  child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    unread = (unread + chunk).slice(-1000);
    wake();
  });
  child.stdout.once('close', () => void close());

  if (child.stdout.destroyed || (await answer(PATIENCE_MS.answer)) !== 'ready') {
    await close();
    throw new UserError(
      `The shell could not start: ${(await tree.lastWords) || 'no cause given'}. Try \`goal doctor\`.`,
    );
  }

  return {
    isAlive: () => !closing,
    async run(slot, halt) {
      const command: (typeof commands)[number] = { startedAt: Date.now() };
      commands.push(command);
      child.stdin.write(`run ${slot} ${commands.length}\n`);
      let timer: NodeJS.Timeout | undefined;
      let group: number | undefined;
      const stop = (): void => {
        timer ??= closeLater(halt.reason === 'timeout' ? PATIENCE_MS.timeout : PATIENCE_MS.abort);
        if (group) tree.signal('SIGUSR1');
      };
      halt.addEventListener('abort', stop);

      group = numberAfter('started', await answer(PATIENCE_MS.answer));
      command.group = group;
      if (group) tree.track(group);
      if (halt.aborted) stop();
      const exitCode = group ? numberAfter('ended', await answer()) : undefined;

      halt.removeEventListener('abort', stop);
      clearTimeout(timer);
      if (exitCode === undefined) await close();
      return exitCode;
    },
    async isBusy() {
      if (tree.liveGroups().length > 0) return true;
      child.stdin.write('busy?\n');
      return (await answer(PATIENCE_MS.answer)) === 'busy';
    },
    async busySince() {
      child.stdin.write('oldest?\n');
      const [marked = 0, unmarkedPid = 0] = (await answer(PATIENCE_MS.answer))?.split(' ').map(Number) ?? [];
      // Some servers overwrite their environment, and the mark with it. Pids rise, so the pid tells the command.
      const beforeUnmarked = commands.findLast(({ group }) => group !== undefined && group <= unmarkedPid);
      const times = [
        commands[marked - 1],
        unmarkedPid ? (beforeUnmarked ?? commands[0]) : undefined,
        ...tree.liveGroups().map((live) => commands.findLast(({ group }) => group === live)),
      ].flatMap((command) => command?.startedAt ?? []);
      return times.length > 0 ? Math.min(...times) : undefined;
    },
    close,
  };
}

function numberAfter(word: string, line: string | undefined): number | undefined {
  const [first, digits = ''] = line?.split(' ') ?? [];
  return first === word && /^\d+$/.test(digits) ? Number(digits) : undefined;
}
