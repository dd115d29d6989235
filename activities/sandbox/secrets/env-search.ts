import { CACHE_MARKERS } from '../../util/generated.js';
import { CLOCK_LAG_MS, entriesIn, inspect } from '../../util/inspect.js';
import { isEnvFileName } from './env-file.js';
import { isKeyFileName } from './tokens.js';

interface Listing {
  /** The folder's change time. NaN if the folder was changing too recently for that to be trusted. */
  stamp: number;
  size: number;
  files: string[];
  folders: string[];
}

const MAX_FOLDERS = 2000;
const MAX_ENTRIES = 50_000;
/** One huge folder of data must not use up the search. */
const MAX_ENTRIES_COUNTED_A_FOLDER = 2000;
/** These are tried one by one in the folders that there is no time to list. */
const USUAL_NAMES = ['.env', '.env.local', '.env.production', '.envrc'];
/** The folders nearest the top are looked at every time. The rest may take this share of the time. */
const NEAR_FOLDERS = 32;
const SHARE_OF_TIME = 1 / 50;

const NOT_THE_PROJECTS = new Set(
  '.git .hg .direnv .gradle .next .terraform .tox .venv __pycache__ bower_components node_modules venv'.split(' '),
);

/** Finds a workspace's env files and key files, nearest first and within limits. It lists a folder again only when it has changed. */
export class EnvSearch {
  private listings = new Map<string, Listing>();
  private nextFullLookAt = 0;

  constructor(private readonly workspace: string) {}

  /** `thorough` looks at every folder, even if that was done a moment ago. */
  paths(thorough = false): string[] {
    const startedAt = performance.now();
    const isFull = thorough || startedAt >= this.nextFullLookAt;
    const listings = new Map<string, Listing>();
    const folders = [this.workspace];
    const files: string[] = [];
    let entries = 0;
    for (const folder of folders) {
      const known = this.listings.get(folder);
      const isNear = listings.size < NEAR_FOLDERS && (known?.size ?? 0) < MAX_ENTRIES_COUNTED_A_FOLDER;
      const mustLook = isFull || isNear || folder === this.workspace;
      const listing = known && !mustLook ? known : this.look(folder, known, entries < MAX_ENTRIES);
      listings.set(folder, listing);
      entries += Math.min(listing.size, MAX_ENTRIES_COUNTED_A_FOLDER);
      for (const file of listing.files) files.push(file);
      for (const inner of listing.folders) if (folders.length < MAX_FOLDERS) folders.push(inner);
    }
    // The first search lists every folder, so its duration says nothing about later ones.
    if (isFull && this.listings.size > 0)
      this.nextFullLookAt = startedAt + Math.min(1000, (performance.now() - startedAt) / SHARE_OF_TIME);
    this.listings = listings;
    return files;
  }

  private look(folder: string, known: Listing | undefined, mayList: boolean): Listing {
    const changedAt = inspect(folder)?.ctimeMs ?? Number.NaN;
    if (known?.stamp === changedAt) return known;
    const stamp = trustedStamp(changedAt);
    const pathOf = (name: string): string => `${folder}/${name}`;
    if (!mayList) return { stamp, size: 0, files: USUAL_NAMES.map(pathOf).filter(inspect), folders: [] };

    const entries = entriesIn(folder);
    const isCache = folder !== this.workspace && entries.some(({ name }) => CACHE_MARKERS.includes(name));
    const listing: Listing = { stamp, size: entries.length, files: [], folders: [] };
    for (const entry of isCache ? [] : entries) {
      if (entry.isDirectory()) {
        if (!NOT_THE_PROJECTS.has(entry.name)) listing.folders.push(pathOf(entry.name));
      } else if (isEnvFileName(entry.name) || isKeyFileName(entry.name)) listing.files.push(pathOf(entry.name));
    }
    return listing;
  }
}

/** The kernel's clock is coarse: a second change within one tick leaves the same time. */
export function trustedStamp(changedAt: number): number {
  return Math.abs(Date.now() - changedAt) < CLOCK_LAG_MS ? Number.NaN : changedAt;
}
