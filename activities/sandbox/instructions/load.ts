import { dirname, join, relative } from 'node:path';
import { runInNewContext } from 'node:vm';
import { clip } from '../../../workflows/words.js';
import { isWithin } from '../../util/files.js';
import { attempt, inspect } from '../../util/inspect.js';
import { userHome, userHomes } from '../shell/hidden.js';
import type { SandboxPolicy } from '../shell/types.js';
import { Collector } from './collector.js';
import { type Instructions, LIMIT_BYTES, type Loaded, type PathRule } from './types.js';
import { usersFolder } from './users-folder.js';

const NAMES = ['AGENTS.md', 'CLAUDE.md', 'CLAUDE.local.md', '.claude', '.agents'];
const DESCRIPTIONS_CHARS = 24_000;
const MATCH_MS = 250;
/** Instruction files inside dependencies are for their own developers, and are not loaded. */
const DEPENDENCIES = /(^|\/)(node_modules|site-packages|vendor|\.venv|\.git)(\/|$)/;

/** The user's instructions, then those of each folder from the top down to the starting one. */
export async function loadAtStart(policy: SandboxPolicy): Promise<Instructions> {
  const { env, workspace, cwd } = policy;
  const collector = new Collector(policy);
  const [own, homes] = [usersFolder(env), userHomes(env)];
  await collector.addFile(join(own, 'CLAUDE.md'), true, workspace);
  await collector.addRules(join(own, 'rules'), true, workspace);
  await collector.addSkills(join(own, 'skills'));
  await collector.addSkills(join(userHome(env), '.agents/skills'));
  for (const folder of foldersDownTo(cwd)) await addFolder(collector, folder, homes.includes(folder));
  return withinLimit(collector.found, LIMIT_BYTES);
}

/** What applies to these files and folders, and has not been loaded yet. Undefined if there is nothing. */
export async function loadLater(
  policy: SandboxPolicy,
  visited: readonly string[],
  loaded: Loaded,
): Promise<Instructions | undefined> {
  const { workspace, cwd } = policy;
  const paths = visited.filter((path) => isWithin(workspace, path) && !DEPENDENCIES.test(relative(workspace, path)));
  const folders = [...new Set(paths.flatMap(foldersDownTo))].filter(
    (folder) => !isWithin(folder, cwd) && NAMES.some((name) => inspect(join(folder, name))),
  );
  if (folders.length + (await rulesFor(paths, loaded.rules)).length === 0) return undefined;

  const collector = new Collector(policy, loaded.paths);
  for (const folder of folders) await addFolder(collector, folder, false);
  for (const { path, isUsers, base } of await rulesFor(paths, [...loaded.rules, ...collector.found.rules]))
    await collector.addFile(path, isUsers, base);
  const { files, rules, skills, skipped } = collector.found;
  if (files.length + rules.length + skills.length + skipped.length === 0) return undefined;
  return withinLimit(collector.found, Math.max(0, LIMIT_BYTES - loaded.bytes));
}

export function loadedFrom({ files, rules, skills, skipped }: Instructions): Loaded {
  const paths = [
    ...files.flatMap(({ path, real }) => [path, real]),
    ...skills.map(({ path }) => path),
    ...rules.map(({ path }) => `rule ${path}`),
    ...skipped.map(({ path }) => `skipped ${path}`),
  ];
  return { paths, rules, bytes: files.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0) };
}

/** In a home folder, `.claude` is the user's own and not a project's. */
async function addFolder(collector: Collector, folder: string, isHome: boolean): Promise<void> {
  for (const name of ['AGENTS.md', 'CLAUDE.md']) await collector.addFile(join(folder, name), false, folder);
  if (!isHome) {
    await collector.addFile(join(folder, '.claude/CLAUDE.md'), false, folder);
    await collector.addRules(join(folder, '.claude/rules'), false, folder);
    for (const name of ['.claude/skills', '.agents/skills']) await collector.addSkills(join(folder, name));
  }
  await collector.addFile(join(folder, 'CLAUDE.local.md'), false, folder);
}

function foldersDownTo(path: string): string[] {
  return path === dirname(path) ? [path] : [...foldersDownTo(dirname(path)), path];
}

async function rulesFor(paths: readonly string[], rules: readonly PathRule[]): Promise<PathRule[]> {
  if (paths.length === 0 || rules.length === 0) return [];
  const { default: picomatch } = await import('picomatch');
  const applies = ({ base, globs }: PathRule): boolean => {
    const matches = picomatch([...globs, ...globs.map((glob) => `${glob}/**`)], { dot: true });
    return paths.some((path) => isWithin(base, path) && matches(relative(base, path)));
  };
  // The model can write a rule whose pattern would take for ever, and only a script can be given a time limit.
  const context = { choose: () => rules.filter(applies) };
  return attempt(() => runInNewContext('choose()', context, { timeout: MATCH_MS }) as PathRule[]) ?? [...rules];
}

/** The room is shared out from the smallest file up, so that only the largest are cut, and only at their ends. */
function withinLimit(found: Instructions, limit: number): Instructions {
  let room = limit;
  for (const [index, file] of found.files.toSorted((a, b) => a.bytes - b.bytes).entries()) {
    const share = Math.floor(room / (found.files.length - index));
    const bytes = Buffer.from(file.text);
    if (bytes.length > share) {
      const lineEnd = bytes.lastIndexOf('\n', share);
      file.text = new TextDecoder().decode(bytes.subarray(0, lineEnd > share / 2 ? lineEnd : share), { stream: true });
      file.isCut = true;
    }
    room -= Buffer.byteLength(file.text);
  }
  const each = Math.max(80, Math.floor(DESCRIPTIONS_CHARS / found.skills.length));
  return { ...found, skills: found.skills.map((skill) => ({ ...skill, description: clip(skill.description, each) })) };
}
