import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { basename, join } from 'node:path';
import { attempt, isFolder } from '../../util/inspect.js';
import type { GuardContext } from '../types.js';
import { absolute, type Call } from './call.js';
import { readOptions } from './options.js';
import { printed } from './printed.js';

const MAX_BYTES = 1_000_000;

/** The files as a command will find them: what is there now, and what earlier parts of the line will have done. */
export class Disk {
  private readonly written = new Map<string, string>();
  private readonly folders = new Set<string>();
  private readonly cache = new Map<string, { text: string; users: boolean } | undefined>();

  constructor(private readonly context: GuardContext) {}

  /** The start of a text file, and whether it is unchanged since the goal began. */
  read(cwd: string | undefined, name: string): { text: string; users: boolean } | undefined {
    const path = absolute(cwd, name);
    if (!path) return undefined;
    const text = this.written.get(path);
    if (text !== undefined) return { text, users: false };
    if (!this.cache.has(path))
      this.cache.set(
        path,
        attempt(() => this.load(path)),
      );
    return this.cache.get(path);
  }

  hasFolder(path: string): boolean {
    return this.folders.has(path) || isFolder(this.context.hostPath(path));
  }

  note(call: Call, appends: boolean): void {
    const { program, cwd } = call;
    const paths = (): string[] => readOptions(call.words).operands.flatMap(({ text }) => absolute(cwd, text) ?? []);
    for (const output of call.outputs) this.write(absolute(cwd, output.text), call, appends);
    if (program === 'tee') for (const path of paths()) this.write(path, call, call.args.includes('-a'));
    if (program === 'mkdir') for (const path of paths()) this.folders.add(path);
    if (program === 'mv' || program === 'ln' || program === 'cp') this.transfer(paths());
    if (program === 'git' && /^(clone|init|worktree)$/.test(call.args[0] ?? '') && cwd) {
      for (const path of paths()) this.folders.add(path).add(join(cwd, basename(path, '.git')));
    }
  }

  private write(path: string | undefined, call: Call, appends: boolean): void {
    if (!path || path.startsWith('/dev/')) return;
    const text = printed([call], this);
    if (text === undefined) return;
    const before = appends ? (this.read('/', path)?.text ?? '') : '';
    if (before.length < MAX_BYTES) this.written.set(path, `${before}${text}\n`);
  }

  private transfer(paths: string[]): void {
    const destination = paths.pop();
    if (!destination) return;
    const into = this.hasFolder(destination);
    for (const source of paths) {
      const path = into ? join(destination, basename(source)) : destination;
      const text = this.written.get(source) ?? (source.endsWith('.sh') ? this.read('/', source)?.text : undefined);
      if (text !== undefined) this.written.set(path, text);
      this.folders.add(path);
    }
  }

  private load(path: string): { text: string; users: boolean } | undefined {
    // Without O_NONBLOCK, opening a named pipe would wait for ever.
    const file = openSync(this.context.hostPath(path), constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      const stats = fstatSync(file);
      if (!stats.isFile()) return undefined;
      const bytes = Buffer.allocUnsafe(Math.min(stats.size, MAX_BYTES));
      const head = bytes.subarray(0, readSync(file, bytes, 0, Math.min(bytes.length, 80), 0));
      if (head.includes(0)) return undefined;
      const text = bytes.toString('utf8', 0, readSync(file, bytes, 0, bytes.length, 0));
      return { text, users: stats.ctimeMs < this.context.startedAt };
    } finally {
      closeSync(file);
    }
  }
}
