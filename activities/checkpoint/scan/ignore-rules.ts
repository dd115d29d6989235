import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { CACHE_MARKERS } from '../../util/generated.js';
import { readGit } from '../../util/workspace-git.js';
import { readPlain, realPath } from '../disk.js';
import { below, type RawPath, toRaw, toText } from '../raw-paths.js';
import { findRepository } from './repository.js';

/** Lazy, since most scans meet no path that they have not met before. */
export type Rules = () => Ignore;

/** These are never ignored themselves, so that whatever hides a new file shows in the diff. */
export const RULE_FILES = new Set(['.gitignore', ...CACHE_MARKERS]);
const MAX_RULE_BYTES = 2 ** 18;

const GENERATED = ignore({ ignorecase: false }).add([
  'node_modules/',
  'bower_components/',
  '.pnpm-store/',
  '.next/',
  '.nuxt/',
  '.svelte-kit/',
  '.turbo/',
  '.parcel-cache/',
  '.nyc_output/',
  '__pycache__/',
  '*.pyc',
  '.venv/',
  '.tox/',
  '.nox/',
  '.pytest_cache/',
  '.mypy_cache/',
  '.ruff_cache/',
  '.hypothesis/',
  '.coverage',
  '.gradle/',
  '.terraform/',
  '.hg/',
  '.svn/',
  '.jj/',
  '.DS_Store',
]);

/** The usual output of tools is ignored even where no rule says so. The rules in `more` can override that. */
export function generatedRules(more = ''): Rules {
  // A copy, since a matcher remembers every path that it was asked about.
  return extendRules(
    () => GENERATED,
    '',
    () => more,
  );
}

/** `outer` and the rule files among the `names` of a folder. */
export function rulesIn(root: RawPath, folder: RawPath, names: readonly RawPath[], outer: Rules): Rules {
  if (folder && CACHE_MARKERS.some((marker) => names.includes(marker))) return extendRules(outer, folder, () => '*');
  if (!names.includes('.gitignore')) return outer;
  return extendRules(
    outer,
    folder,
    () => readPlain(`${root}/${below(folder, '.gitignore')}`, MAX_RULE_BYTES)?.toString() ?? '',
  );
}

function extendRules(outer: Rules, folder: RawPath, text: () => string): Rules {
  let rules: Ignore | undefined;
  const patterns = (): string[] =>
    text()
      .replace(/^\ufeff/, '')
      .split(/\r?\n/)
      .filter((line) => /^(?!#)!?.*[^\s!/]/.test(line));
  return () =>
    (rules ??= ignore({ ignorecase: false })
      .add(outer())
      .add(patterns().map((line) => rebase(line, folder))));
}

export function ignores(rules: Rules, path: RawPath, isFolder: boolean): boolean {
  return rules().ignores(toText(path) + (isFolder ? '/' : ''));
}

/** The user's own ignore file, and the repository's `info/exclude`. */
export async function readExcludes(root: RawPath): Promise<string> {
  const repository = findRepository(root);
  if (!repository) return '';
  const workspace = toText(root);
  const named = await readGit(workspace, ['config', '--path', '--get', 'core.excludesFile'], { workspace });
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git/ignore');
  const files = [named ? resolve(workspace, named.toString().trimEnd()) : usual]
    .map(toRaw)
    .concat(`${repository.common}/info/exclude`);
  return files.map((file) => readPlain(realPath(file) ?? file, MAX_RULE_BYTES) ?? '').join('\n');
}

/** Rewrites a nested file's pattern to mean the same from the top, so that one list settles which rule wins. */
function rebase(line: string, folder: RawPath): string {
  if (!folder) return line;
  const negation = line.startsWith('!') ? '!' : '';
  const pattern = line.slice(negation.length);
  const anchored = pattern.trimEnd().slice(0, -1).includes('/');
  return `${negation}/${toText(folder).replace(/[\\*?[\]]/g, '\\$&')}/${anchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
}
