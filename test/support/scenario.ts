import { existsSync } from 'node:fs';
import { GoalFolder } from '../../activities/store/goal-folder.js';
import { attempt } from '../../activities/util/inspect.js';
import { localStatus } from '../../cli/goals/status.js';
import { activeGoalsOf, goalsAround } from '../../cli/goals/workspace.js';
import { type ModelOptions, ModelServer, type Script } from './model/index.js';
import { jsonOf, type Run, type RunOptions } from './command.js';
import { eventually } from './eventually.js';
import type { Stack } from './stack.js';
import type { Files, Workspace } from './workspace.js';

/** What `status --json` promises. It has more fields. */
export interface Status {
  [field: string]: unknown;
  id: string;
  state: string;
  condition: string;
  workspace: string;
  turns: number;
  elapsedMs: number;
  reason: string | null;
  criteria: Record<string, unknown>[];
  caps: { turns: number | null; timeMs: number | null; costUsd: number | null; stall: number | null };
  usage: {
    work: Record<string, number>;
    evaluator: Record<string, number>;
    audit: Record<string, number>;
    costUsd: number;
  };
  pending: Record<string, unknown> | null;
  workerPid: number | null;
}

export interface ScenarioOptions extends Script {
  files?: Files;
  git?: boolean;
  env?: RunOptions['env'];
  model?: ModelOptions;
}

export const API_KEY = 'sk-ant-scripted-0123456789';

const RUNNING = ['queued', 'working', 'evaluating', 'waiting'];
const LOG_LINES = 15;

/** Whether a goal's folder tells all that `goal status` would. In the other cases it asks Temporal, the queue or git. */
const isWhole = ({ workerPid, state, commit }: Status) => workerPid !== null && state !== 'queued' && !commit;

/** A user in a workspace of their own, with a model server of their own. Its functions can be destructured. */
export class Scenario {
  readonly #runs: Run[] = [];

  static async create(stack: Stack, { files, git, env, model, ...script }: ScenarioOptions = {}): Promise<Scenario> {
    const workspace = stack.workspace({ files, git });
    const server = await ModelServer.start(script, model);
    return new Scenario(stack, workspace, server, {
      ANTHROPIC_BASE_URL: server.url,
      ANTHROPIC_API_KEY: API_KEY,
      // Most tests are about something else, and count their requests. One that scripts an audit gets the default.
      ...(!script.audit && { GOAL_AUDIT_MODEL: 'none' }),
      ...env,
    });
  }

  private constructor(
    readonly stack: Stack,
    readonly workspace: Workspace,
    readonly model: ModelServer,
    readonly env: RunOptions['env'],
  ) {}

  goal = (...args: string[]): Run => this.goalWith({}, ...args);

  goalWith = ({ cwd = this.workspace.path, env, input }: RunOptions, ...args: string[]): Run => {
    const run = this.stack.run(args, { cwd, env: { ...this.env, ...env }, input });
    this.#runs.push(run);
    return run;
  };

  /** `goal start`, which must succeed. It does not wait for the goal. */
  start = (...args: string[]): Promise<Status> => jsonOf(this.goal('start', '--json', ...args));

  status = (id?: string): Promise<Status> => jsonOf(this.goal('status', '--json', ...(id ? [id] : [])));

  /** The status as it is now, where possible without the cost of running `goal status`. */
  view = (): Promise<Status> => this.until(() => true);

  /** Starts a goal and gives its status once it has ended or needs a person. */
  finish = async (...args: string[]): Promise<Status> => {
    const { id } = await this.start(...args);
    return this.until(({ state }) => !RUNNING.includes(state), { id });
  };

  /** The status, once it has this state or passes this test. */
  until = (wanted: string | ((status: Status) => unknown), { id = '', timeoutMs = 30_000 } = {}): Promise<Status> => {
    const passes = typeof wanted === 'string' ? ({ state }: Status) => state === wanted : wanted;
    let askedAt = performance.now();
    const probe = async () => {
      // Starting `goal status` for every look would take most of the machine, so the goal's folder is read first.
      const glimpse = this.#glimpse(id);
      if (glimpse && isWhole(glimpse)) return passes(glimpse) ? glimpse : undefined;
      if (glimpse && !passes(glimpse) && performance.now() - askedAt < 1000) return undefined;
      askedAt = performance.now();
      const status = await this.status(id);
      return passes(status) ? status : undefined;
    };
    return this.eventually(String(wanted), probe, timeoutMs);
  };

  /** As the plain `eventually`, but a failure tells what the goal, the model server and the worker were doing. */
  eventually: typeof eventually = (what, probe, timeoutMs) =>
    eventually(what, probe, timeoutMs).catch(async (error) => {
      throw new Error(`${error.message}\n\n${await this.describe()}`);
    });

  /** Takes the model server's rejections. Any that a test leaves there fail it. */
  takeRejections = (): string[] => this.model.rejections.splice(0);

  describe = async (): Promise<string> => {
    const { stdout, stderr } = await this.stack.run(['status', '--json'], { cwd: this.#standingPlace() });
    const tails = Object.entries(this.stack.logs()).map(
      ([name, text]) => `${name}:\n${text.trimEnd().split('\n').slice(-LOG_LINES).join('\n')}`,
    );
    return [
      `Status: ${stdout}${stderr}`,
      `Last requests: ${this.model.requests
        .slice(-20)
        .map(({ kind }) => kind)
        .join(', ')}`,
      `Rejections: ${this.model.rejections.join('\n') || 'none'}`,
      ...tails,
    ].join('\n');
  };

  /** Clears the goals, so that none can run on into the next test. */
  async dispose(): Promise<void> {
    for (const { child } of this.#runs) child.kill('SIGKILL');
    for (const { id } of activeGoalsOf(this.stack.home, this.workspace.path).reverse())
      await this.stack.run(['clear', id]);
    await this.model.close();
    const rejections = this.takeRejections();
    if (rejections.length > 0) throw new Error(`The model server rejected requests:\n${rejections.join('\n')}`);
  }

  #glimpse(id: string): Status | undefined {
    const { home } = this.stack;
    const folder = attempt(() => (id ? new GoalFolder(home, id) : goalsAround(home, this.workspace.path)[0]));
    return folder && attempt(() => JSON.parse(JSON.stringify({ ...localStatus(folder), queue: null })));
  }

  #standingPlace(): string {
    return existsSync(this.workspace.path) ? this.workspace.path : this.stack.root;
  }
}
