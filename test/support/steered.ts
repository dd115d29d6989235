import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll } from '@jest/globals';
import { GoalFolder } from '../../activities/store/goal-folder.js';
import type { FullStatus } from '../../activities/store/local-status.js';
import { localStatus } from '../../cli/goals/status.js';
import { jsonOf, type RequestKind, Scenario, type ScenarioOptions, Stack, signal } from './e2e.js';

export * from './e2e.js';

/** A scenario with one goal, which the test follows closely. Its functions can be destructured. */
export type Steered = ReturnType<typeof steer>;

/** As `useStack`, but scenarios last until the file ends, so that its tests can be concurrent. */
export function useSteering(which?: 'shared'): (options?: ScenarioOptions) => Promise<Steered> {
  let stack: Stack;
  const scenarios: Scenario[] = [];
  beforeAll(async () => {
    stack = which ? Stack.shared() : new Stack();
    await stack.up();
  });
  afterAll(async () => {
    if (which) {
      await Promise.all(scenarios.map((scenario) => scenario.dispose()));
      return;
    }
    await stack.dispose();
    await Promise.all(scenarios.map(({ model }) => model.close()));
    const rejections = scenarios.flatMap(({ takeRejections }) => takeRejections());
    if (rejections.length > 0) throw new Error(`The model server rejected requests:\n${rejections.join('\n')}`);
  });
  return async (options) => {
    const scenario = await Scenario.create(stack, options);
    scenarios.push(scenario);
    return steer(scenario);
  };
}

function steer(scenario: Scenario) {
  const { stack, workspace, model, goal, goalWith, status, until, eventually } = scenario;
  let id = '';
  const view = () => localStatus(new GoalFolder(stack.home, id));
  const begin =
    (verb: string) =>
    async (...args: string[]) =>
      (id = (await jsonOf<FullStatus>(goal(verb, '--json', ...args))).id);
  const requests = (kind: RequestKind = 'work') => model.requests.filter((request) => request.kind === kind);
  const journal = (type: string) => stack.journalOf(id).filter((entry) => entry.type === type);

  /** Reads what `goal status` reads, without the cost of a process for each look. */
  const reach = (wanted: string | ((view: FullStatus) => unknown)) =>
    eventually(String(wanted), () => {
      const now = view();
      return (typeof wanted === 'string' ? now.state === wanted : wanted(now)) ? now : undefined;
    });

  return {
    stack,
    workspace,
    model,
    env: scenario.env ?? {},
    goal,
    goalWith,
    status,
    until,
    eventually,
    view,
    reach,
    requests,
    journal,
    start: begin('start'),
    loop: begin('loop'),
    /** A command that must succeed. */
    order: (...args: string[]) => jsonOf<FullStatus>(goal(...args, '--json')),
    approval: (number: number) => reach(({ pending }) => pending?.id === `a${number}`),
    /** The results of the working model's calls, in order. */
    results: () => journal('result').flatMap(({ role, content }) => (role === 'work' ? [content[0].text] : [])),
    /** A new folder that is not in the workspace. */
    elsewhere: () => mkdtempSync(join(stack.root, 'elsewhere-')),
    killWorker: async () => {
      const { workerPid } = await stack.up();
      signal(workerPid, 'SIGKILL');
      await reach((now) => now.workerPid !== null && now.workerPid !== workerPid);
    },
  };
}

export const linesOf = (path: string): string[] =>
  existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : [];

/** Gives the workspace a bare `origin`. A hook counts the pushes, those that send nothing included. */
export function addOrigin({ workspace, elsewhere }: Steered) {
  const path = elsewhere();
  workspace.git('init', '--quiet', '--bare', path);
  workspace.git('remote', 'add', 'origin', path);
  workspace.git('push', '--quiet', '--set-upstream', 'origin', 'main');
  writeFileSync(join(workspace.path, '.git/hooks/pre-push'), `#!/bin/sh\necho >> ${path}/pushes\n`, { mode: 0o755 });
  return {
    path,
    pushes: () => linesOf(join(path, 'pushes')).length,
    subject: () => workspace.git('-C', path, 'log', '-1', '--format=%s', 'main'),
  };
}

/** A stand-in for a program, outside the workspace. It is first on the scenario's PATH. */
export function standIn({ stack, env, elsewhere }: Steered, name: string, script: string): void {
  const folder = elsewhere();
  writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  env.PATH = `${folder}:${stack.env.PATH}`;
}
