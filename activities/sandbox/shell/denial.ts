import { basename, join, resolve } from 'node:path';
import { some } from '../../../workflows/words.js';
import type { WithheldFile } from '../secrets/withheld.js';
import { isWithin } from '../../util/files.js';
import { attempt, inspect } from '../../util/inspect.js';
import type { Layout } from './layout.js';
import { followLinks, mountAt } from './mounts.js';
import { installedPrograms, toolFolders } from './tool-folders.js';
import type { SandboxPolicy } from './types.js';

const ASK = 'If the task needs it, run the command with outside_sandbox, which asks the user';
const NO_WAY_OUT = 'That is a limit of this sandbox, not a defect in the work';
const NO_WRITE = /read-only file system|EROFS|resource busy|EBUSY|operation not permitted|could not write config/i;
/** Node's recursive mkdir reports a read-only folder as a missing one. */
const NO_FOLDER = /ENOENT.*mkdir|(cannot|could not|failed to|unable to) create/i;
const NO_ROOT = /"no new privileges" flag|sudo.*(must be owned by uid 0|effective uid is not 0|nosuid)/;
const NO_READ = /no such file|permission denied|ENOENT|EACCES|not permitted|cannot connect|could not connect/i;
const NO_NETWORK = /ENOTFOUND|EAI_AGAIN|ENETUNREACH|network is unreachable|could not resolve|in name resolution/i;
const NO_LOGIN =
  /denied \(publickey|could not read Username|host key verification failed|gh auth login|ENEEDAUTH|\bE401\b|unable to locate credentials|authentication agent|connect to the Docker daemon/i;

/** If a command's output shows that the sandbox denied something, says what, and what can be done. */
export function explainDenial(output: string, cwd: string, policy: SandboxPolicy, layout: Layout): string | undefined {
  const advice = layout.view ? NO_WAY_OUT : ASK;
  for (const line of output.split('\n').map((whole) => whole.slice(0, 1000))) {
    const need = NO_WRITE.test(line) || NO_FOLDER.test(line) ? 'write' : NO_READ.test(line) ? 'read' : undefined;
    for (const named of need ? pathsIn(line, cwd, policy.env.HOME) : []) {
      const path = attempt(() => followLinks(layout.mounts, named)) ?? named;
      const refusal = need && refusalAt(path, need, layout);
      if (refusal && (need === 'write' || inspect(path))) return `${refusal} ${fixFor(path, need, layout)}`;
    }
    if (!policy.network && NO_NETWORK.test(line)) {
      return `The user has cut the network for this goal (--no-network); only localhost works. ${advice}.`;
    }
    if (NO_ROOT.test(line))
      return `No command can gain root in the sandbox. Install into the workspace or $TMPDIR. ${advice}.`;
    const program = /([\w.-]+): (?:command )?not found/.exec(line)?.[1];
    if (program && installedPrograms(toolFolders(policy).source).some((folder) => inspect(join(folder, program)))) {
      return `${program} was installed globally by the model, and checks do not get such programs. Make it a dependency of the project.`;
    }
    if (NO_LOGIN.test(line))
      return `The sandbox hides the user's credentials and Docker's and agents' sockets. ${advice}.`;
  }
  if (/read-only file system|\bEROFS\b/i.test(output)) {
    return `The sandbox lets commands write only to ${[...layout.writable, layout.tmp].join(', ')}. Point the tool there, as with HOME=${layout.tmp}. ${advice}.`;
  }
  const missed = layout.withheld.find((name) => output.includes(name) && isSaidMissing(name, output));
  return missed && `${missed} is a secret variable, and is withheld. The user can let it in with --env ${missed}.`;
}

/** Tells whether a command failed on an env file that has withheld lines, or for lack of one of them. */
export function explainMask(command: string, output: string, masked: readonly WithheldFile[]): string | undefined {
  const refused = output.split('\n').filter((line) => NO_WRITE.test(line));
  // `sed -i` names only its own temporary file.
  if (refused.some((line) => /resource busy/i.test(line))) refused.push(command);
  const words = new Set(refused.flatMap((line) => line.split(/[\s'"‘’`:;/]+/)));
  for (const { file, names } of masked) {
    if (words.has(file.name) || words.has(basename(file.path))) {
      return `${file.path} is read-only to commands, because values in it open real accounts and are withheld: ${some(names)}. Change its other lines with the edit or write tool, which keep those. The user can let a value in with --env NAME.`;
    }
    const missed = names.find((name) => output.includes(name) && isSaidMissing(name, output));
    if (missed)
      return `${missed} in ${file.path} opens a real account, and is withheld. The user can let it in with --env ${missed}.`;
  }
  return undefined;
}

/** Why a real path may not be read or written, if so. */
export function refusalAt(path: string, need: 'read' | 'write', layout: Layout): string | undefined {
  const { access, role } = mountAt(layout.mounts, path);
  if (role === 'state') return `${path} is part of goal's own state, which is hidden from the goal.`;
  if (role === 'checkout')
    return `${path} is in the user's own checkout, which is hidden. Use the same path in the workspace.`;
  if (role === 'credentials') return `${path} holds the user's credentials, which the sandbox hides.`;
  if (need === 'read') return access === 'hidden' ? `${path} is hidden by the sandbox.` : undefined;
  if (role === 'git' && basename(mountAt(layout.mounts, path).path) === 'worktrees') {
    return `${path} is read-only, since other worktrees are not the goal's to change, and may be hidden from it.`;
  }
  if (role === 'git' || layout.forbidden.some((file) => isWithin(file, path))) {
    return `${path} is read-only, since git's config and hooks can run programs outside the sandbox. Git can still set branch tracking, add a remote (https, ssh, git, or a folder that you cannot write to) and initialise submodules. To set something else for one command, use \`git -c name=value\`.`;
  }
  if (access === 'write') return undefined;
  return `${path} is read-only in the sandbox. You can write to ${[...layout.writable, layout.tmp].join(', ')}.`;
}

function fixFor(path: string, need: 'read' | 'write', { mounts, view }: Layout): string {
  const { role } = mountAt(mounts, path);
  if (role === 'state') return 'Leave it alone.';
  if (view) return `${NO_WAY_OUT}.`;
  return `${ASK}. The user can also give the goal --${role === 'socket' ? 'write' : need} and this path.`;
}

/** A first word is left out: it names the program that complains. */
function pathsIn(line: string, cwd: string, home = '/'): string[] {
  const paths = line.replace(/^\S+: /, '').match(/(?<=^|[\s'"‘`(]|unix:\/\/)(?:~?\/|\.\.\/|\.git\/)[^\s'"’`:,)]+/g);
  return (paths ?? [])
    .map((path) => resolve(cwd, path.replace(/^~/, home).replace(/^\/var\/run\//, '/run/')))
    .filter((path) => !isWithin('/proc', path) && !isWithin('/dev', path));
}

function isSaidMissing(name: string, output: string): boolean {
  const missing = /not set|unset|unbound|missing|required|undefined|KeyError|must be|not found/i;
  return !name.startsWith('ANTHROPIC_') && output.split('\n').some((line) => line.includes(name) && missing.test(line));
}
