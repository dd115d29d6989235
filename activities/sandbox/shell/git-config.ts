import { closeSync, constants, ftruncateSync, openSync, readFileSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { appendFile, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { some } from '../../../workflows/words.js';
import { addedRemoteNote } from '../../util/added-remotes.js';
import { attempt } from '../../util/inspect.js';
import { readGit } from '../../util/workspace-git.js';
import { type Change, changesBetween, type GitConfig, harmlessChanges, parseConfig, partsOf } from './git-changes.js';
import type { SandboxPolicy } from './types.js';

const MAX_CHANGES = 2000;
const LOCK = { tries: 20, pauseMs: 50 };

/** What a git command in the sandbox did to its own copy of a repository's config. */
interface ConfigRequest {
  repository: string;
  before: GitConfig;
  after: GitConfig;
}

/** Carries the changes over to the real config, all or none. Throws with the reason if they are refused. */
export async function applyToConfig(
  { repository, before, after }: ConfigRequest,
  policy: SandboxPolicy,
  around: { writable: readonly string[]; base?: string },
): Promise<void> {
  const file = join(repository, 'config');
  const asked = withoutBranchNotes(changesBetween(before, after), before);
  if (asked.length > MAX_CHANGES) throw new Error(`more than ${MAX_CHANGES} keys were changed at once`);

  for (let tries = 0; tries < LOCK.tries; tries++) {
    const content = await readFile(file);
    const [own, existing] = await Promise.all([readConfig(file, policy), listConfig(repository, [], policy)]);
    const changes = asked.filter(({ key, values }) => !isDeepStrictEqual(own.get(key) ?? [], values));
    if (changes.length === 0) return;
    const harmless = new Set(harmlessChanges(changes, { ...around, existing }));
    const refused = changes.filter((change) => !harmless.has(change)).map(({ key }) => key);
    if (refused.length > 0) throw new Error(`the sandbox does not pass on this change to ${some(refused)}`);
    const contested = changes.find(({ key }) => !isDeepStrictEqual(own.get(key), before.get(key)));
    if (contested) throw new Error(`someone else has just changed ${contested.key}`);

    if (replaceIfUnchanged(file, content, await edited(content, changes, own, policy))) return;
    await delay(LOCK.pauseMs);
  }
  throw new Error(`${file}.lock is held by another git`);
}

/** One file, without what it includes. */
export function readConfig(file: string, policy: SandboxPolicy): Promise<GitConfig> {
  return listConfig('/', ['--file', file], policy);
}

export function formatConfig(changes: readonly Change[]): string {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&')}"`;
  const sections = new Map<string, string>();
  for (const { key, values } of changes) {
    const [section, ...name] = key.split('.');
    const setting = name.pop();
    const header = name.length > 0 ? `[${section} ${quoted(name.join('.'))}]\n` : `[${section}]\n`;
    for (const value of values) {
      const line = `\t${setting} = ${/["\\#;]|^\s|\s$/.test(value) ? quoted(value) : value}\n`;
      sections.set(header, (sections.get(header) ?? header) + line);
    }
  }
  return [...sections.values()].join('');
}

async function listConfig(cwd: string, source: string[], { workspace }: SandboxPolicy): Promise<GitConfig> {
  const listing = await readGit(cwd, ['config', ...source, '--null', '--list'], { workspace });
  if (!listing) throw new Error('git cannot read it');
  return parseConfig(listing.toString());
}

/** Renaming or deleting a branch also moves its description and the like. Such changes are dropped, not refused. */
function withoutBranchNotes(changes: readonly Change[], before: GitConfig): Change[] {
  const isNote = ({ key }: Change): boolean => /^branch\..+\.(?!(remote|merge|rebase)$)[\w-]+$/.test(key);
  const noteOf = (key: string, values: string[] = []): string => [partsOf(key).setting, ...values].join('\n');
  const known = new Set([...before].map(([key, values]) => noteOf(key, values)));
  const isMoved = ({ key, values }: Change): boolean =>
    values.length === 0 || (!before.has(key) && known.has(noteOf(key, values)));
  return changes.filter((change) => !(isNote(change) && isMoved(change)));
}

/** Git removes the old values from a draft, so that the user's comments and order stay as they are. */
async function edited(content: Buffer, changes: Change[], own: GitConfig, policy: SandboxPolicy): Promise<Buffer> {
  const folder = await mkdtemp(join(policy.folder, 'config-'));
  const draft = join(folder, 'config');
  try {
    await writeFile(draft, content.at(-1) === 10 ? content : Buffer.concat([content, Buffer.from('\n')]));
    for (const { key } of changes.filter((change) => own.has(change.key))) {
      const done = await readGit('/', ['config', '--file', draft, '--unset-all', key], policy);
      if (!done) throw new Error(`git cannot change ${key}`);
    }
    const notes = changes
      .map(({ key }) => partsOf(key))
      .filter(({ section, setting }) => section === 'remote' && setting === 'url')
      .map(({ name }) => addedRemoteNote(name));
    await appendFile(draft, formatConfig(changes) + notes.join(''));
    return await readFile(draft);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/**
 * Takes git's own lock, but writes in place: a rename would drop the read-only mount in every running sandbox.
 * Shorter content is padded until the file is cut, so that no reader finds the old tail behind it.
 */
function replaceIfUnchanged(file: string, expected: Buffer, content: Buffer): boolean {
  const lock = `${file}.lock`;
  if (!attempt(() => (writeFileSync(lock, '', { flag: 'wx' }), true))) return false;
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, constants.O_RDWR | constants.O_NOFOLLOW);
    if (!readFileSync(descriptor).equals(expected)) return false;
    const padded = Buffer.concat([content, Buffer.alloc(Math.max(0, expected.length - content.length), '\n')]);
    writeSync(descriptor, padded, 0, padded.length, 0);
    ftruncateSync(descriptor, content.length);
    return true;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
    rmSync(lock, { force: true });
  }
}
