import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** The size of all files in and below a folder. */
export function bytesIn(folder: string): number {
  const all = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => statSync(join(folder, name)));
  return all.reduce((total, stats) => total + (stats.isFile() ? stats.size : 0), 0);
}
