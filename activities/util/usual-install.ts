import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { shellWord } from './shell-word.js';

/** For each language, the first entry whose files are all there gives the install. Cargo and Go fetch as they build. */
const INSTALLS: [files: string[], command: string][][] = [
  [
    [['pnpm-lock.yaml'], 'pnpm install --frozen-lockfile'],
    [['yarn.lock', '.yarnrc.yml'], 'yarn install --immutable'],
    [['yarn.lock'], 'yarn install --frozen-lockfile'],
    [['bun.lock'], 'bun install --frozen-lockfile'],
    [['bun.lockb'], 'bun install --frozen-lockfile'],
    [['package-lock.json'], 'npm ci'],
    [['npm-shrinkwrap.json'], 'npm ci'],
  ],
  [
    [['uv.lock'], 'uv sync --frozen'],
    [['poetry.lock'], 'poetry install'],
    [['Pipfile.lock'], 'pipenv sync --dev'],
  ],
  [[['Gemfile.lock'], 'bundle install']],
  [[['composer.lock'], 'composer install']],
];

/** What a fresh copy of a project needs, by the lock files at its top and in `cwd`, from which it is to be run. */
export function usualInstall(project: string, cwd: string): string | undefined {
  const commands = [...new Set([project, cwd])].flatMap((folder) =>
    INSTALLS.flatMap((choices) => {
      const command = choices.find(([files]) => files.every((file) => existsSync(join(folder, file))))?.[1];
      if (command === undefined) return [];
      return folder === cwd ? command : `(cd ${shellWord(relative(cwd, folder))} && ${command})`;
    }),
  );
  return commands.join(' && ') || undefined;
}
