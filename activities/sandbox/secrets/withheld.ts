// Which lines of the workspace's env files commands do not get.
import { basename, dirname } from 'node:path';
import { withoutModelKey } from './variables.js';
import type { SandboxPolicy } from '../shell/types.js';
import { readGit } from '../../util/workspace-git.js';
import type { EnvEntry } from './env-file.js';
import { type EnvFile, envFilesIn } from './env-files.js';
import { accountEntries } from './env-secrets.js';

export interface WithheldFile {
  file: EnvFile;
  entries: EnvEntry[];
  names: string[];
}

type Withholding = Pick<SandboxPolicy, 'workspace' | 'env' | 'passEnv' | 'read' | 'write'>;

const NOTICE = 'is withheld from the commands of this goal.';

/** By the goal's settings, then by the file's content, so that git is asked only when a file has changed. */
const answers = new WeakMap<Withholding, WeakMap<EnvFile, Promise<WithheldFile | undefined>>>();

/** The untracked env files with values that open a real account. */
export async function withheldFiles(settings: Withholding): Promise<WithheldFile[]> {
  const known = answers.get(settings) ?? new WeakMap<EnvFile, Promise<WithheldFile | undefined>>();
  answers.set(settings, known);
  const found: WithheldFile[] = [];
  for (const file of envFilesIn(settings.workspace)) {
    if (!known.has(file)) known.set(file, examine(file, settings));
    const withheld = await known.get(file);
    if (withheld) found.push(withheld);
  }
  return found;
}

export function withheldEntries(fileName: string, entries: EnvEntry[], { env, passEnv }: Withholding): EnvEntry[] {
  const isModelKey = (value: string): boolean => !('VALUE' in withoutModelKey({ ...env, VALUE: value }));
  return accountEntries(fileName, entries).filter(({ name, text }) => !passEnv.includes(name) || isModelKey(text));
}

/** The line that commands see in place of a withheld entry. */
export function noticeFor({ name }: EnvEntry): string {
  return `# ${name} ${NOTICE}`;
}

async function examine(file: EnvFile, settings: Withholding): Promise<WithheldFile | undefined> {
  if ([...settings.read, ...settings.write].includes(file.path)) return undefined;
  const entries = withheldEntries(file.name, file.entries, settings);
  if (entries.length === 0 || (await isTracked(file.path, settings.workspace))) return undefined;
  return { file, entries, names: [...new Set(entries.map(({ name }) => name))] };
}

/** A command that runs `git add -f` adds the copy with the notices, which must not unlock the real file. */
async function isTracked(path: string, workspace: string): Promise<boolean> {
  const staged = await readGit(dirname(path), ['cat-file', 'blob', `:./${basename(path)}`], { workspace });
  return staged !== undefined && !staged.includes(NOTICE) && !staged.includes(NOTICE, 0, 'utf16le');
}
