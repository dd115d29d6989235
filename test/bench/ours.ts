import { bash, met, notMet } from '../support/model/index.js';
import { jsonOf } from '../support/command.js';
import { Stack } from '../support/stack.js';
import { CONDITION, type Contender } from './contender.js';

export type Ours = Contender & { stack: Stack };

// The workloads outrun the default caps. Every other setting is the default.
const FLAGS = ['--max-turns', 'none', '--max-cost', 'none'];

/** `goal` on a running stack of its own. */
export async function startOurs(): Promise<Ours> {
  const stack = new Stack();
  await stack.up().catch(async (error) => {
    await stack.dispose();
    throw error;
  });
  return {
    stack,
    modelOptions: {},
    roleOf: ({ kind }) => (kind === 'audit' ? 'verdict' : kind === 'work' || kind === 'verdict' ? kind : 'other'),
    shell: bash,
    verdict: (isMet) => (isMet ? met() : notMet('More turns are needed.')),
    prepare({ url, key, files }) {
      const workspace = stack.workspace({ files });
      // A virtual machine may drop the files from its cache while git commits them, and then the disk would be measured.
      for (const name of Object.keys(files ?? {})) workspace.read(name);
      const options = { cwd: workspace.path, env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: key } };
      return async () => {
        const { id } = await jsonOf<{ id: string }>(stack.run(['start', CONDITION, '--json', ...FLAGS], options));
        const ended = async () => {
          const { exitCode, stdout, stderr } = await stack.run(['watch', id], options);
          if (exitCode !== 0) throw new Error(`Goal ${id} ended with ${exitCode}:\n${(stdout + stderr).slice(-2000)}`);
        };
        return { ended };
      };
    },
    async roots() {
      const { supervisorPid, serverPid, workerPid } = await stack.up();
      return [supervisorPid, serverPid, workerPid];
    },
    dispose: () => stack.dispose(),
  };
}

export async function listGoals({ stack }: Ours): Promise<{ id: string; state: string; workspace: string }[]> {
  return jsonOf(stack.run(['list', '--json']));
}
