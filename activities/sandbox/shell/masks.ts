import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { encodingOf, joinEntries } from '../secrets/env-file.js';
import { readRealFile } from '../secrets/env-files.js';
import { noticeFor, type WithheldFile, withheldFiles } from '../secrets/withheld.js';
import { isWithin } from '../../util/files.js';
import { attempt, inspect, realPath } from '../../util/inspect.js';
import { gitFolders } from './git-folders.js';
import type { Layout } from './layout.js';
import { mountAt, standInName } from './mounts.js';
import type { SandboxPolicy, Mount } from './types.js';

/** The env files that commands see without their withheld lines. The user can change them at any time. */
export class Masks {
  files: WithheldFile[] = [];
  /** Read-only copies, to be shown in place of the files. */
  mounts: Mount[] = [];

  constructor(
    private readonly policy: SandboxPolicy,
    private readonly layout: Layout,
  ) {}

  async refresh(): Promise<void> {
    if (!this.policy.sandbox) return;
    // An env file can be a symlink to a file that is hidden, and a copy would show the rest of that.
    const files = (await withheldFiles(this.policy)).filter(({ file }) => this.isVisible(file.path));
    if (files.length === this.files.length && files.every((file, at) => file === this.files[at])) return;
    this.mounts = [...files.map((file) => this.maskedCopy(file)), ...this.gitExcludes(files)];
    this.files = files;
  }

  private isVisible(path: string): boolean {
    const { access, source } = mountAt(this.layout.mounts, path);
    return access !== 'hidden' && source === undefined;
  }

  private maskedCopy({ file, entries }: WithheldFile): Mount {
    const withheld = new Set(entries);
    const mark = (text: string): string => (text.startsWith('\ufeff') ? '\ufeff' : '');
    const shown = file.entries.map((entry) =>
      withheld.has(entry) ? { ...entry, text: mark(entry.text) + noticeFor(entry) } : entry,
    );
    return this.copy(file.path, Buffer.from(joinEntries(shown), encodingOf(file.bytes)));
  }

  /**
   * Makes git in the sandbox ignore the masked files. Otherwise `git add -A` or `git stash -u` would store the copy, and
   * a later checkout by the user would put it over the real file.
   */
  private gitExcludes(files: readonly WithheldFile[]): Mount[] {
    const rules = new Map<string, string>();
    for (const { path } of process.platform === 'linux' ? files.map(({ file }) => file) : []) {
      const top = this.repositoryAround(path);
      const common = top && gitFolders(top).common;
      if (!common) continue;
      const exclude = join(common, 'info', 'exclude');
      rules.set(exclude, `${rules.get(exclude) ?? ''}\n/${relative(top, path).replace(/[\\*?[\] ]/g, '\\$&')}\n`);
    }
    return [...rules].flatMap(([exclude, added]) => {
      if (realPath(exclude) !== exclude || !this.isVisible(exclude)) return [];
      if (!inspect(exclude)) attempt(() => createEmpty(exclude));
      const own = readRealFile(exclude);
      return own ? this.copy(exclude, Buffer.concat([own, Buffer.from(added)])) : [];
    });
  }

  private repositoryAround(path: string): string | undefined {
    const folder = dirname(path);
    if (folder === path || !isWithin(this.policy.workspace, folder)) return undefined;
    return inspect(join(folder, '.git')) ? folder : this.repositoryAround(folder);
  }

  /** Written in place, so that a sandbox that already shows the copy sees the change without a restart. */
  private copy(path: string, content: Buffer): Mount {
    const source = join(this.policy.folder, 'masked', standInName(path));
    mkdirSync(dirname(source), { recursive: true, mode: 0o700 });
    if (!readRealFile(source)?.equals(content)) writeFileSync(source, content, { mode: 0o600 });
    return { path, access: 'read', source };
  }
}

function createEmpty(path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, '', { flag: 'wx' });
}
