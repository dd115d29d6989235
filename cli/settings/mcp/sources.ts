import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Environment } from '../../../activities/util/environment.js';
import { errorMessage } from '../../../activities/util/files.js';
import { attempt } from '../../../activities/util/inspect.js';
import { UserError } from '../../../activities/util/user-error.js';
import { configPath, loadConfig } from '../config.js';
import { readText } from '../text-file.js';

/** A server's definition, not yet checked. */
export interface Found {
  name: string;
  source: string;
  /** Others may have written a project's file. */
  isProjects: boolean;
  /** Where it starts. */
  folder: string;
  definition: unknown;
}

/** Claude Code keeps much else in its file. */
const MAX_BYTES = 64 << 20;
const FORM = '{"mcpServers": {"NAME": {"command": "...", "args": []}}}';

/**
 * The servers that can be named from `cwd`. Where two have one name, the user's own is taken, so that a cloned project
 * cannot stand in for it. A file that cannot be read is a fault only for whoever wants a server from it.
 */
export async function findServers(
  home: string,
  cwd: string,
  checkout: string,
  env: Environment,
): Promise<{ found: Found[]; faults: string[] }> {
  const [found, faults]: [Found[], string[]] = [[], []];
  const add = (servers: unknown, source: string, isProjects: boolean, folder = cwd): void => {
    if (!isObject(servers)) throw new UserError(`${source} has no "mcpServers" object. Its form is ${FORM}.`);
    for (const [name, definition] of Object.entries(servers)) {
      if (!found.some((other) => other.name === name)) found.push({ name, source, isProjects, folder, definition });
    }
  };
  const fromFile = async (path: string, take: (json: Record<string, unknown>) => void): Promise<void> => {
    try {
      if (attempt(() => statSync(path))?.isFile()) take(parseJson(path, await readText(path, MAX_BYTES)));
    } catch (error) {
      faults.push(errorMessage(error));
    }
  };
  const folders = foldersUpTo(checkout, cwd);

  add((await loadConfig(home)).mcpServers ?? {}, configPath(home), false);
  const claude = join(env.CLAUDE_CONFIG_DIR || env.HOME || homedir(), '.claude.json');
  await fromFile(claude, (json) => {
    const projects = isObject(json.projects) ? json.projects : {};
    for (const scope of [...folders.map((folder) => projects[folder]), json]) {
      if (isObject(scope)) add(scope.mcpServers ?? {}, claude, false);
    }
  });
  for (const folder of folders) {
    const path = join(folder, '.mcp.json');
    await fromFile(path, (json) => add(json.mcpServers, path, true, folder));
  }
  return { found, faults };
}

function foldersUpTo(top: string, folder: string): string[] {
  return folder === top || folder === dirname(folder) ? [folder] : [folder, ...foldersUpTo(top, dirname(folder))];
}

function parseJson(path: string, text: string): Record<string, unknown> {
  try {
    const json: unknown = JSON.parse(text);
    return isObject(json) ? json : {};
  } catch (error) {
    // The parser's own message can quote the file, which may hold a secret.
    const position = /at position (\d+)/.exec(errorMessage(error))?.[1];
    const line = position ? `, line ${text.slice(0, Number(position)).split('\n').length}` : '';
    throw new UserError(
      `${path}${line} is not valid JSON. Look for a comment, a comma too many or too few, or quotes and spaces that are not plain ones.`,
    );
  }
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
