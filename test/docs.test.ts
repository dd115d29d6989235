import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, test } from '@jest/globals';
import type { Command } from 'commander';
import { createProgram } from '../cli/program.js';
import { flagOf, SETTING_NAMES, settingOf } from '../cli/settings/catalog.js';
import { Stack } from './support/stack.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const read = (page: string) => readFileSync(join(ROOT, page), 'utf8');
const { commands } = createProgram();
const flagsOf = (command: Command) => ['--help', ...command.options.flatMap(({ long }) => long ?? [])];

/** Each use of the command in code, less its quoted arguments. */
function usesIn(page: string) {
  const text = read(page).replace(/\\\n/g, ' ');
  const uses = text.matchAll(/(?:`|^ {4,}|run: (?:exec )?|\$ )goal ([a-z]+)([^`\n]*)/gm);
  return [...uses].map(([, name, rest]) => ({
    name,
    flags: rest.replace(/"[^"]*"|'[^']*'|[#|].*/g, '').match(/--[a-z-]+/g) ?? [],
  }));
}

test.each(PAGES)('%s uses only commands and flags that exist', (page) => {
  const unknown = usesIn(page).flatMap(({ name, flags }) => {
    const command = commands.find((known) => known.name() === name);
    return command ? flags.filter((flag) => !flagsOf(command).includes(flag)).map((flag) => `${name} ${flag}`) : [name];
  });
  expect(unknown).toEqual([]);
});

test.each(PAGES)('%s names only files and scripts that exist', (page) => {
  const text = read(page);
  const links = [...text.matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, path]) => join(ROOT, dirname(page), path));
  const sources = [...text.matchAll(/`((?:cli|worker|activities|workflows|test)\/[\w./-]*)`/g)].map(([, path]) =>
    join(ROOT, path),
  );
  expect([...links, ...sources].filter((path) => !existsSync(path))).toEqual([]);
  const scripts = [...text.matchAll(/^ {4}(?:\w+=\S+ )*npm run ([\w:-]+)/gm)].map(([, name]) => name);
  expect(Object.keys(JSON.parse(read('package.json')).scripts)).toEqual(expect.arrayContaining(scripts));
});

test('the reference has every command, flag and default', () => {
  const reference = read('docs/commands.md');
  const shown = commands.flatMap((command) =>
    command.options.filter(({ hidden }) => !hidden).flatMap(({ long }) => long ?? []),
  );
  const wanted = [...commands.map((command) => `goal ${command.name()}`), ...shown];
  expect(wanted.filter((words) => !reference.includes(words))).toEqual([]);
  const defaults = SETTING_NAMES.flatMap((name) => {
    const { value, default: usual } = settingOf(name);
    return value && usual ? [`| \`${flagOf(name)} ${value}\` | \`${usual}\` |`] : [];
  });
  expect(defaults.filter((row) => !reference.includes(row))).toEqual([]);
});

const stack = new Stack();
afterAll(() => stack.dispose());

test("the manual's config file is accepted, and its rule pauses", async () => {
  const path = join(stack.root, 'config.toml');
  writeFileSync(path, /```toml\n([^`]*)/.exec(read('docs/config.md'))?.[1] ?? '');
  const { stdout } = await stack.run(['guard', '--json', 'make deploy prod'], {
    cwd: stack.workspace().path,
    env: { GOAL_CONFIG: path },
  });
  expect(JSON.parse(stdout)).toMatchObject({ decision: 'pause', operation: 'Deploy to production' });
});
