import { dirname } from 'node:path';
import { attempt } from '../../util/inspect.js';
import { absolute, type Call, literal } from './call.js';
import type { Disk } from './disk.js';
import type { Launch } from './launch.js';
import { readOptions } from './options.js';

interface Manifest {
  folder: string;
  users: boolean;
  name?: unknown;
  version?: unknown;
  scripts?: Record<string, unknown>;
}

const FOLDER_OPTIONS = 'prefix C dir cwd w workspace';
const OWN_VERBS =
  /^(add|remove|rm|uninstall|prune|store|cache|pm|env|unlink|rebuild|patch-remove|link|publish|unpublish|info|view|why|list|ls|pack|config|npm|update|audit|init)$/;
const ALIASES = new Map([
  ['t', 'test'],
  ['i', 'install'],
  ['ci', 'install'],
]);

/** The package.json scripts that npm, pnpm, yarn or bun would run, with their pre and post scripts. */
export function packageScripts(call: Call, disk: Disk): Launch[] | undefined {
  const { program, words } = call;
  if (!/^(npm|pnpm|yarn|bun)$/.test(program) || call.place) return undefined;
  // To pnpm, -w is a switch.
  const options = readOptions(words, `prefix C dir cwd workspace F filter loglevel ${program === 'npm' ? 'w' : ''}`);
  const [verb = 'install', next] = options.operands.map(({ text }) => text);
  const explicit = /^(run|run-script|rum|urn)$/.test(verb);
  const name = explicit ? next : (ALIASES.get(verb) ?? verb);
  if (!name || (!explicit && program === 'npm' && !/^(test|start|stop|restart|install|version)$/.test(name))) return [];
  if (!explicit && OWN_VERBS.test(name)) return [];

  const manifest = findManifest(absolute(call.cwd, options.value(FOLDER_OPTIONS) ?? '.'), disk);
  const rest = words.slice(call.args.indexOf(explicit ? name : verb) + 1).filter(({ text }) => text !== '--');
  const found = [`pre${name}`, name, `post${name}`].flatMap((key): Launch[] => {
    const code = manifest?.scripts?.[key];
    if (!manifest || typeof code !== 'string') return [];
    // npm keeps for itself the options that come before `--`.
    const passed =
      program === 'npm' && !call.args.includes('--') ? rest.filter(({ text }) => !text.startsWith('-')) : rest;
    const run = key === name && passed.length > 0 ? `${code} "$@"` : code;
    return [
      {
        run,
        arguments: passed,
        cwd: literal(manifest.folder),
        script: { label: `the "${key}" script`, users: manifest.users },
      },
    ];
  });
  // Given a name that is no script, the others run the installed program of that name.
  const runsProgram = found.length === 0 && program !== 'npm' && !/^(install|test|version)$/.test(name);
  return runsProgram ? [{ run: [literal(name), ...rest] }] : found;
}

/** The nearest package.json, at or above a folder. */
export function findManifest(folder: string | undefined, disk: Disk): Manifest | undefined {
  if (!folder) return undefined;
  const file = disk.read(folder, 'package.json');
  if (file) return { ...attempt(() => JSON.parse(file.text) as object), folder, users: file.users };
  return folder === dirname(folder) || folder.length > 4096 ? undefined : findManifest(dirname(folder), disk);
}
