import { randomUUID } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Client } from '@temporalio/client';
import { jsonOf, type Run, type RunOptions, runGoal } from './command.js';
import { eventually } from './eventually.js';
import { processesIn, signal } from './processes.js';
import { type Files, GIT_IDENTITY, Workspace } from './workspace.js';

/** Programs that would otherwise act on the machine itself. They come first on a test's PATH. */
export const STAND_INS = fileURLToPath(new URL('stand-ins', import.meta.url));

export interface StackInfo {
  address: string;
  uiUrl: string;
  taskQueue: string;
  supervisorPid: number;
  serverPid: number;
  workerPid: number;
}

/** A scratch user: a HOME, a GOAL_HOME and an environment that inherits only PATH. The first goal starts the stack. */
export class Stack {
  readonly userHome: string;
  readonly home: string;
  readonly env: Record<string, string>;
  readonly #clients: Client[] = [];

  /**
   * The one stack of a whole run, for tests that leave the stack itself alone. Starting one costs more than most tests
   * do. The run's teardown disposes of it.
   */
  static shared(): Stack {
    return new Stack({}, process.env.SHARED_STACK_ROOT);
  }

  constructor(
    env: Record<string, string> = {},
    readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'goal-test-'))),
  ) {
    [this.userHome, this.home] = [join(root, 'user'), join(root, 'state')];
    const { PATH, GOAL_TEMPORAL_BIN } = process.env;
    this.env = {
      PATH: [STAND_INS, dirname(process.execPath), PATH].join(delimiter),
      HOME: this.userHome,
      GOAL_HOME: this.home,
      ...(GOAL_TEMPORAL_BIN && { GOAL_TEMPORAL_BIN }),
      ...env,
    };
    if (existsSync(this.userHome)) return;
    mkdirSync(this.userHome);
    writeFileSync(join(this.userHome, '.gitconfig'), GIT_IDENTITY);
  }

  run(args: string[], { cwd = this.root, env, input }: RunOptions = {}): Run {
    return runGoal(args, { cwd, env: { ...this.env, ...env }, input });
  }

  /** Starts the stack if it is down. */
  async up(): Promise<StackInfo> {
    if (this.root !== process.env.SHARED_STACK_ROOT) return jsonOf(this.run(['up', '--json']));
    // No test stops the shared stack, so the first answer holds for the whole run.
    const saved = join(this.root, 'up.json');
    if (!existsSync(saved)) {
      const draft = `${saved}.${randomUUID()}`;
      writeFileSync(draft, JSON.stringify(await jsonOf(this.run(['up', '--json']))));
      renameSync(draft, saved);
    }
    return JSON.parse(readFileSync(saved, 'utf8'));
  }

  workspace(options?: { files?: Files; git?: boolean }): Workspace {
    return new Workspace(this.root, this.env, options);
  }

  /** A client of this stack's Temporal server. It is closed with the stack. */
  async temporal(): Promise<Client> {
    const [{ Client, Connection }, { address }] = await Promise.all([import('@temporalio/client'), this.up()]);
    const client = new Client({ connection: await Connection.connect({ address }) });
    this.#clients.push(client);
    return client;
  }

  folderOf(id: string): string {
    return join(this.home, 'goals', id);
  }

  /** The whole lines of a goal's journal. */
  journalOf(id: string): Record<string, unknown>[] {
    const lines = readFileSync(join(this.folderOf(id), 'journal.jsonl'), 'utf8').split('\n');
    return lines.slice(0, -1).map((line) => JSON.parse(line));
  }

  /** The text of each log file, by name. */
  logs(): Record<string, string> {
    const folder = join(this.home, 'logs');
    const files = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }).filter((f) => f.isFile()) : [];
    return Object.fromEntries(files.map(({ name }) => [name, readFileSync(join(folder, name), 'utf8')]));
  }

  /** Stops the stack and deletes everything. Rejects if `goal down` left a process behind, having killed it. */
  async dispose(): Promise<void> {
    await Promise.all(this.#clients.map(({ connection }) => connection.close()));
    const down = existsSync(this.home) ? await this.run(['down']) : undefined;
    const gone = () => processesIn(this.root).length === 0;
    const left = await eventually('the processes to end', gone, 5000).then(
      () => [],
      () => processesIn(this.root),
    );
    for (const { pid } of left) signal(pid, 'SIGKILL');
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
    if (left.length > 0) {
      throw new Error(`goal down left processes:\n${left.map(({ command }) => command).join('\n')}\n${down?.stderr}`);
    }
  }
}
