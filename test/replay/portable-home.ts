import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { MAIN } from '../support/command.js';
import { eventually } from '../support/eventually.js';
import { API_KEY, type Status } from '../support/scenario.js';
import { Stack } from '../support/stack.js';
import type { GoalName } from './fixtures.js';

/** Stored homes hold this path, so it can never change. On the host it is only an empty folder to mount on. */
const FIXED_ROOT = '/tmp/goal-fixture';
const PROGRAMS = ['node', 'git', 'temporal', 'bwrap', 'systemd-inhibit'];

/**
 * A home and its workspaces, in a scratch folder that `goal` sees at a fixed path and under a fixed host name. Paths
 * are part of signed payloads and of signed conversations, so a stored home cannot be moved by rewriting them.
 */
export class PortableHome {
  readonly stack = new Stack();
  /** The base URL of each goal's model server. */
  readonly modelUrls: Partial<Record<GoalName, string>> = {};

  constructor() {
    const bin = join(this.stack.root, 'bin');
    mkdirSync(bin);
    for (const name of PROGRAMS) {
      const path = execFileSync('sh', ['-c', `command -v ${name}`], { env: this.stack.env, encoding: 'utf8' });
      symlinkSync(path.trim(), join(bin, name));
    }
  }

  /** Where the test finds a goal's workspace. */
  workspace(name: GoalName): string {
    return join(this.stack.root, 'projects', name);
  }

  /** Runs the built command in a goal's workspace, and gives its output. It must succeed. */
  async goal(name: GoalName, ...args: string[]): Promise<string> {
    const view = ['--dev-bind', '/', '/', '--bind', this.stack.root, FIXED_ROOT, '--unshare-uts', '--hostname', 'host'];
    const command = ['--chdir', join(FIXED_ROOT, 'projects', name), process.execPath, MAIN, ...args];
    const env = {
      PATH: `${FIXED_ROOT}/bin:/usr/bin:/bin`,
      HOME: `${FIXED_ROOT}/user`,
      GOAL_HOME: `${FIXED_ROOT}/state`,
      ANTHROPIC_API_KEY: API_KEY,
      ANTHROPIC_BASE_URL: this.modelUrls[name],
    };
    const bwrap = join(this.stack.root, 'bin', 'bwrap');
    return (await execa(bwrap, [...view, ...command], { env, extendEnv: false, cwd: '/', stdin: 'ignore' })).stdout;
  }

  async status(name: GoalName): Promise<Status> {
    return JSON.parse(await this.goal(name, 'status', '--json'));
  }

  async until(name: GoalName, state: string): Promise<Status> {
    let last: Status | undefined;
    const probe = async () => (last = await this.status(name)).state === state && last;
    return eventually(`"${name}" to be ${state}`, probe, 60_000).catch((error) => {
      throw new Error(`${error.message}\n${JSON.stringify(last)}\n${Object.values(this.stack.logs()).join('\n')}`);
    });
  }

  /** Leaves out what comes from this machine: the logs, and the sandbox's copies of settings, which are made anew. */
  pack(archive: string): void {
    const anonymous = ['--owner=0', '--group=0', '--numeric-owner', '--sort=name'];
    const leftOut = ['--exclude=state/logs', '--exclude=shell/settings'];
    execFileSync('tar', ['-czf', archive, ...anonymous, ...leftOut, '-C', this.stack.root, 'state', 'projects']);
  }

  unpack(archive: string): void {
    execFileSync('tar', ['-xzf', archive, '--no-same-owner', '-C', this.stack.root]);
  }

  async dispose(): Promise<void> {
    try {
      if (existsSync(this.workspace('met'))) await this.goal('met', 'down');
    } finally {
      await this.stack.dispose();
    }
  }
}
