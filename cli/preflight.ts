import { join } from 'node:path';
import type { Settings } from '../activities/store/settings.js';
import { envFilesIn } from '../activities/sandbox/secrets/env-files.js';
import { namedIn, withheldVariables } from '../activities/sandbox/secrets/wanted.js';
import { type Obstacle, probeSandbox } from '../activities/sandbox/shell/probe.js';
import type { Environment } from '../activities/util/environment.js';
import { isWithin } from '../activities/util/files.js';
import { INSTALL } from '../activities/util/install.js';
import { findProgram } from '../activities/util/programs.js';
import { FixableError, UserError } from '../activities/util/user-error.js';
import { remark } from './views/terminal.js';

const OWN_CODE = [join(INSTALL, 'dist'), join(INSTALL, 'node_modules'), process.execPath];

/** Refuses a goal that could not run here, and warns of settings that look like a slip. `env` is the goal's. */
export async function preflight(
  home: string,
  { workspace, checks, protect, passEnv, sandbox, network, write, notify }: Settings,
  env: Environment = process.env,
): Promise<void> {
  if (sandbox) assertOwnCodeIsOutside([workspace, ...write]);
  for (const pattern of await unmatched(workspace, protect))
    remark(
      `--protect ${JSON.stringify(pattern)} matches no file in ${workspace}. A path must start from there.`,
      'yellow',
    );
  for (const name of passEnv.filter((passed) => env[passed] === undefined && !isInEnvFile(passed, workspace)))
    remark(
      `--env ${name}: this shell exports no such variable and no env file sets it, so commands will not have it.`,
      'yellow',
    );
  if (notify !== null) (await import('./check-notifier.js')).checkNotifier(notify, workspace);
  // The baseline finds these too, but `start` may have returned by then.
  const expanded = checks.flatMap((check) => check.match(/\$\{?\w+/g) ?? []);
  for (const name of namedIn(expanded.join(' '), withheldVariables(env, passEnv)))
    remark(
      `A check uses $${name}, which is withheld from commands. To let it in: \`goal amend --env ${name}\``,
      'yellow',
    );
  if (!network) assertNetworkCanBeCut(sandbox, workspace);
  const obstacle = sandbox && (await readySandbox(home, workspace));
  if (!obstacle) return;
  const cause = `The sandbox cannot start. ${obstacle.cause}`;
  const unconfined = '--no-sandbox runs commands unconfined instead; risky commands still pause for approval.';
  if (!obstacle.command) throw new UserError(`${cause}\n${unconfined}`);
  throw new FixableError(`${cause}\n${unconfined}\nTo fix it, paste this and then try again:`, obstacle.command);
}

function isInEnvFile(name: string, workspace: string): boolean {
  return envFilesIn(workspace).some(({ entries }) => entries.some((entry) => entry.name === name));
}

async function unmatched(workspace: string, patterns: readonly string[]): Promise<string[]> {
  if (patterns.length === 0) return [];
  const { snapshotProtected } = await import('../activities/evaluate/protect/digests.js');
  const snapshots = await Promise.all(patterns.map((pattern) => snapshotProtected(workspace, [pattern])));
  return patterns.filter((_, at) => Object.keys(snapshots[at] ?? {}).length === 0);
}

function assertOwnCodeIsOutside(writable: readonly string[]): void {
  const path = writable.find((each) => OWN_CODE.some((own) => isWithin(each, own) || isWithin(own, each)));
  if (path === undefined) return;
  throw new UserError(
    `${path} holds code that goal itself runs outside the sandbox, so no goal may write there. Name another project with -C, or run a copy of goal and Node that lies elsewhere (\`npm pack\`, then \`npm install --global\` the file).`,
  );
}

function assertNetworkCanBeCut(sandbox: boolean, workspace: string): void {
  if (!sandbox) throw new UserError('Only the sandbox can cut the network. Drop --no-sandbox or --no-network.');
  if (process.platform === 'linux' && !findProgram('nsenter', `${process.env.PATH}:/usr/bin:/bin`, workspace))
    throw new UserError('--no-network needs nsenter. Install the package `util-linux`.');
}

/** Installs what can be had without root, and gives what is then still in the way. */
export async function readySandbox(home: string, workspace?: string): Promise<Obstacle | undefined> {
  const obstacle = await probeSandbox(home, process.env, workspace);
  if (!obstacle?.lacksBubblewrap) return obstacle;
  const { installBubblewrap } = await import('../worker/stack/binaries.js');
  const isInstalled = await installBubblewrap(home, { env: process.env, say: remark, workspace });
  return isInstalled ? probeSandbox(home, process.env, workspace) : obstacle;
}
