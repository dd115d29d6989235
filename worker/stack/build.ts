import { readJson } from '../../activities/util/files.js';
import { builtPath } from '../../activities/util/install.js';

export interface Build {
  readonly version: string;
  readonly builtAt: number;
}

const buildFile = builtPath('worker/build.json');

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
