import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Pace } from '../pace.js';
import type { RawPath } from '../raw-paths.js';
import type { Author } from '../timeline.js';
import type { Checkpoint } from '../types.js';
import type { Batch } from './batch.js';
import type { Objects } from './objects.js';
import { publish } from './publish.js';

/** `nobody` is for a commit that only begins to watch an ignored file. */
export type Committer = Author | 'restore' | 'nobody';

export interface Commit extends Checkpoint {
  parent: string | undefined;
  /** Who made the changes since the parent. */
  by: Committer;
  /** The latest earlier commit by someone else, so that a walk can skip a long run of one author's commits. */
  runAfter?: string | undefined;
  /** A command ran for so long that the user may have saved some of these changes. */
  wasSlow?: true;
  name: string | null;
  /** Counts up, whatever the clock does. */
  number: number;
  takenAt: number;
  /** The blob that holds its `Notes`. */
  notes: string;
  /** A tree of the user's ignored files, which no diff shows. In format 1, only `start` and `undo-N` have one. */
  spare?: string | undefined;
  /** In `start` alone: the blob that lists its files' inodes, by which they are known after a move. */
  inodes?: string | undefined;
}

/** What a git tree cannot say. */
export interface Notes {
  /** Files and whole folders that were there but were left out. */
  ignored: RawPath[];
  /** Folders with nothing in the tree. */
  empty: RawPath[];
  /** Files and folders that only their owner may read. */
  private: RawPath[];
  /** The ignore rules from outside the working tree. They are read once, as a change to them would show in no diff. */
  excludes: string;
}

const NAME = /^\w[\w-]*$/;

export function writeCommit(
  batch: Batch,
  { tree, ...given }: Omit<Commit, 'commit' | 'parent' | 'number' | 'runAfter'>,
  parent: Commit | undefined,
): Commit {
  const runAfter = (parent?.by === given.by && parent.runAfter) || parent?.commit;
  const facts = { ...given, number: (parent?.number ?? 0) + 1, runAfter };
  const author = `goal <> ${Math.floor(facts.takenAt / 1000)} +0000`;
  const headers = [
    `tree ${tree}`,
    ...(parent ? [`parent ${parent.commit}`] : []),
    `author ${author}`,
    `committer ${author}`,
  ];
  const text = `${headers.join('\n')}\n\n${facts.name ?? 'unnamed'}\n\n${JSON.stringify(facts)}\n`;
  return { ...facts, tree, parent: parent?.commit, commit: batch.add('commit', Buffer.from(text)) };
}

/** Every step reads the same few commits again. */
const recent = new WeakMap<Objects, Map<string, Commit>>();
const MAX_RECENT = 16;

export function readCommit(objects: Objects, id: string): Commit {
  const known = recent.get(objects) ?? new Map<string, Commit>();
  const commit = known.get(id) ?? parseCommit(objects, id);
  if (known.size >= MAX_RECENT) known.clear();
  recent.set(objects, known.set(id, commit));
  return commit;
}

function parseCommit(objects: Objects, commit: string): Commit {
  const lines = objects.read(commit).toString().trimEnd().split('\n');
  const facts = JSON.parse(lines.at(-1) ?? '') as Omit<Commit, 'commit' | 'tree' | 'parent' | 'by'>;
  // Format 1 names no author. The worker took its checkpoints, except those of `restore` and `verify`.
  const by = /^(undo-|verify$)/.test(facts.name ?? '') ? 'uncertain' : 'goal';
  const parent = /^parent (\w+)$/.exec(lines[1] ?? '')?.[1];
  return { by, ...facts, commit, parent, tree: lines[0]?.slice('tree '.length) ?? '' };
}

export function readNotes(objects: Objects, { notes }: Commit): Notes {
  return JSON.parse(objects.read(notes).toString()) as Notes;
}

export function readInodes(objects: Objects, { inodes }: Commit): number[] {
  return inodes ? (JSON.parse(objects.read(inodes).toString()) as number[]) : [];
}

/** Names are read from disk every time, since another process may have moved them. */
export function findCommit(objects: Objects, name: string): Commit | undefined {
  return NAME.test(name) ? follow(objects, `refs/tags/${name}`) : undefined;
}

export function latestCommit(objects: Objects): Commit | undefined {
  return follow(objects, 'HEAD') ?? findCommit(objects, 'start');
}

/** Returns the commit that then has the name. That can be another one for `start`, which is never moved. */
export async function nameCommit(objects: Objects, name: string, commit: Commit): Promise<Commit> {
  if (!NAME.test(name)) throw new Error(`${JSON.stringify(name)} cannot name a checkpoint`);
  await publish(objects.folder, `refs/tags/${name}`, `${commit.commit}\n`, { once: name === 'start' });
  const named = findCommit(objects, name) ?? commit;
  await moveHead(objects, named);
  return named;
}

export function moveHead(objects: Objects, { commit }: Commit): Promise<void> {
  return publish(objects.folder, 'HEAD', `${commit}\n`);
}

export async function listNames(objects: Objects, pace: Pace): Promise<string[]> {
  const folder = join(objects.folder, 'refs/tags');
  const numbered = [];
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    if (pace.due) await pace.rest();
    const commit = findCommit(objects, name);
    if (commit) numbered.push({ name, number: commit.number });
  }
  return numbered.sort((a, b) => a.number - b.number).map(({ name }) => name);
}

function follow(objects: Objects, ref: string): Commit | undefined {
  const path = join(objects.folder, ref);
  const id = existsSync(path) ? readFileSync(path, 'utf8').trim() : '';
  return /^[0-9a-f]{40}$/.test(id) ? readCommit(objects, id) : undefined;
}
