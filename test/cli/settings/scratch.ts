import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from '@jest/globals';

/** A state folder and a project beside it. */
export function useScratch() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'goal-settings-')));
  const [home, cwd] = [join(root, 'state'), join(root, 'project')];
  for (const folder of [home, cwd]) mkdirSync(folder);
  afterAll(() => rmSync(root, { recursive: true }));

  const writeConfig = (content: string | Buffer): string => {
    writeFileSync(join(home, 'config.toml'), content);
    return join(home, 'config.toml');
  };
  return { root, home, cwd, writeConfig };
}
