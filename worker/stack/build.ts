import { fileURLToPath } from 'node:url';
import { readJson } from '../../activities/util/files.js';

export interface Build {
  readonly version: string;
  readonly builtAt: number;
}

export const buildFile = builtPath('build.json');

let loaded: Build | undefined;

/** The build that this process runs, even once the files have been replaced by a newer one. */
export function thisBuild(): Build {
  loaded ??= readJson<Build>(buildFile);
  if (!loaded) throw new Error(`The build is incomplete: ${buildFile} is missing. Run \`npm run build\`.`);
  return loaded;
}

export function isOlder(build: Build, than: Build): boolean {
  if (build.version === than.version) return build.builtAt < than.builtAt;
  return build.version.localeCompare(than.version, 'en', { numeric: true }) < 0;
}

/** A file in this build's `worker` folder. */
export function builtPath(name: string): string {
  return fileURLToPath(new URL(`../${name}`, import.meta.url));
}
