import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Content by relative path. A file that starts with `#!` is made executable. */
export type Files = Record<string, string | Uint8Array>;

export const GIT_IDENTITY = '[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n';

/** A scratch project. Unless `git` is false it is a repository, with its files in one commit on `main`. */
export class Workspace {
  readonly path: string;

  constructor(
    parent: string,
    private readonly env: Record<string, string>,
    { files = { 'README.md': '# Sample\n' }, git = true }: { files?: Files; git?: boolean } = {},
  ) {
    this.path = mkdtempSync(join(parent, 'project-'));
    this.write(files);
    if (!git) return;
    this.git('init', '--quiet');
    this.git('add', '--all');
    this.git('-c', 'gc.auto=0', 'commit', '--quiet', '--allow-empty', '--message', 'Start');
  }

  write(files: Files): void {
    for (const [name, content] of Object.entries(files)) {
      const path = join(this.path, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content, { mode: typeof content === 'string' && content.startsWith('#!') ? 0o755 : 0o644 });
    }
  }

  read(name: string): string {
    return readFileSync(join(this.path, name), 'utf8');
  }

  has(name: string): boolean {
    return existsSync(join(this.path, name));
  }

  git(...args: string[]): string {
    return execFileSync('git', args, { cwd: this.path, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  }
}
