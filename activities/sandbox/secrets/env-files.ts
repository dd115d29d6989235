import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { open, using } from '../files/open.js';
import { attempt, inspect, realPath } from '../../util/inspect.js';
import { type EnvEntry, encodingOf, isEnvFileName, parseEnvFile } from './env-file.js';
import { EnvSearch, trustedStamp } from './env-search.js';

export interface EnvFile {
  /** With every symlink followed, so it can lie outside the workspace. */
  path: string;
  /** What the workspace calls it. */
  name: string;
  bytes: Buffer;
  entries: EnvEntry[];
}

interface Seen {
  search: EnvSearch;
  files: readonly EnvFile[];
  stamps: Map<string, { stamp: number; file: EnvFile | undefined }>;
  at: number;
}

const MAX_ENV_FILES = 200;
const MAX_KEY_FILES = 20;
const MAX_BYTES = 1 << 20;
const MAX_WORKSPACES = 100;

/** A goal's shell, file tools and journal all ask about the same workspace, so they share what was last seen of it. */
const workspaces = new Map<string, Seen>();

export function envFilesIn(workspace: string, maxAgeMs = 0): EnvFile[] {
  return secretFilesIn(workspace, maxAgeMs).filter(({ name }) => isEnvFileName(name));
}

/**
 * The env files and key files as they are now, or were at most `maxAgeMs` ago. A key file has no entries. The same objects
 * come back until a file changes.
 */
export function secretFilesIn(workspace: string, maxAgeMs = 0): readonly EnvFile[] {
  const seen = workspaces.get(workspace) ?? remember(workspace);
  if (performance.now() - seen.at < maxAgeMs) return seen.files;
  // If a file is gone, search thoroughly: it may have moved with its folder.
  const paths = seen.search.paths(seen.files.some(({ path }) => !inspect(path)));
  const stamps: Seen['stamps'] = new Map();
  const nearest = (isEnv: boolean, max: number): string[] =>
    paths.filter((path) => isEnvFileName(basename(path)) === isEnv).slice(0, max);
  for (const found of [...nearest(true, MAX_ENV_FILES), ...nearest(false, MAX_KEY_FILES)]) {
    const path = attempt(() => realPath(found)) ?? found;
    const stats = inspect(path);
    if (!stats?.isFile() || stats.size > MAX_BYTES || stamps.has(path)) continue;
    const known = seen.stamps.get(path);
    const file = known?.stamp === stats.ctimeMs ? known.file : readEnvFile(path, basename(found), known?.file);
    stamps.set(path, { stamp: trustedStamp(stats.ctimeMs), file });
  }
  const files = [...stamps.values()].flatMap(({ file }) => file ?? []);
  if (files.length !== seen.files.length || files.some((file, at) => file !== seen.files[at])) seen.files = files;
  seen.stamps = stamps;
  seen.at = performance.now();
  return seen.files;
}

/** Undefined if the file cannot be read, or if a symlink has been put in its path. */
export function readRealFile(path: string): Buffer | undefined {
  return attempt(() => using(open({ path, source: path }), ({ fd }) => readFileSync(fd)));
}

function remember(workspace: string): Seen {
  const [oldest] = workspaces.keys();
  if (oldest !== undefined && workspaces.size >= MAX_WORKSPACES) workspaces.delete(oldest);
  const seen: Seen = { search: new EnvSearch(workspace), files: [], stamps: new Map(), at: -Infinity };
  workspaces.set(workspace, seen);
  return seen;
}

function readEnvFile(path: string, name: string, before: EnvFile | undefined): EnvFile | undefined {
  const bytes = readRealFile(path);
  if (!bytes) return undefined;
  if (before?.bytes.equals(bytes)) return before;
  return { path, name, bytes, entries: isEnvFileName(name) ? parseEnvFile(bytes.toString(encodingOf(bytes))) : [] };
}
