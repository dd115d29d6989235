import { basename, dirname, join, resolve } from 'node:path';
import { oneLine } from '../../../workflows/words.js';
import { attempt, inspect, pathsIn } from '../../util/inspect.js';
import { userHomes } from '../shell/hidden.js';
import type { SandboxPolicy } from '../shell/types.js';
import { parseBody, splitFrontMatter } from './markdown.js';
import { Reader, type Reading } from './reader.js';
import type { Instructions } from './types.js';

const MAX_HOPS = 4;
const MAX_FILES = 300;
const DESCRIPTION_CHARS = 1024;

/** Gathers instruction files in the order in which they are added, each once. */
export class Collector {
  readonly found: Instructions = { files: [], rules: [], skills: [], skipped: [] };
  private readonly reader: Reader;
  private readonly seen: Set<string>;
  private readonly texts = new Set<string>();

  constructor(
    private readonly policy: SandboxPolicy,
    loaded: readonly string[] = [],
  ) {
    this.reader = new Reader(policy);
    this.seen = new Set(loaded);
  }

  /** A copy of a file counts as the same file only within `scope`: the same words in two packages are about each. */
  async addFile(path: string, isUsers: boolean, scope: string, hops = 0): Promise<void> {
    const file = this.read(path, isUsers);
    if (!file) return;
    if (hops > MAX_HOPS) return this.skip(path, `imports go at most ${MAX_HOPS} deep`);
    if (this.found.files.length >= MAX_FILES) return this.skip(path, `at most ${MAX_FILES} files are loaded`);
    this.seen.add(file.real);
    const { fields, body } = await splitFrontMatter(file.text);
    const { text, imports } = await parseBody('paths' in fields ? body : file.text);
    const key = `${scope}\0${text.trim()}`;
    if (text.trim() && !this.texts.has(key)) {
      const bytes = Buffer.byteLength(text.trim()) + file.unread;
      this.found.files.push({ path, real: file.real, isUsers, text: text.trim(), bytes, isCut: file.unread > 0 });
    }
    this.texts.add(key);
    const isTrusted = isUsers && !this.reader.isWritable(file.real);
    for (const name of imports) {
      const target = this.targetOf(name, [dirname(file.real), dirname(path)]);
      if (target) await this.addFile(target, isTrusted, scope, hops + 1);
    }
  }

  /** Every Markdown file below a folder. One with `paths` is only noted, for later. */
  async addRules(folder: string, isUsers: boolean, base: string, visited = new Set<string>()): Promise<void> {
    const real = attempt(() => this.reader.locate(folder, isUsers, true));
    if (!real || visited.has(real) || visited.size >= MAX_FILES) return;
    visited.add(real);
    for (const path of pathsIn(real)
      .map((entry) => join(folder, basename(entry)))
      .sort()) {
      if (!path.endsWith('.md')) {
        await this.addRules(path, isUsers, base, visited);
        continue;
      }
      const file = this.read(path, isUsers);
      if (!file || this.seen.has(`rule ${path}`)) continue;
      const globs = globsIn((await splitFrontMatter(file.text)).fields.paths);
      if (globs.length > 0) this.found.rules.push({ path, isUsers, base, globs });
      else await this.addFile(path, isUsers, base);
    }
  }

  /** Skills are read as the model would read them, so each that is listed can be used. */
  async addSkills(folder: string): Promise<void> {
    for (const skill of pathsIn(folder).sort()) {
      const file = this.read(join(skill, 'SKILL.md'), false);
      if (!file) continue;
      this.seen.add(file.real);
      const { fields, body } = await splitFrontMatter(file.text);
      if (String(fields['disable-model-invocation']) === 'true') continue;
      const about = [fields.description, fields.when_to_use].filter((part) => typeof part === 'string').join(' ');
      this.found.skills.push({
        name: oneLine(typeof fields.name === 'string' ? fields.name : basename(skill), 100),
        description: oneLine(about || (body.trim().split('\n\n', 1)[0] ?? ''), DESCRIPTION_CHARS),
        path: file.real,
      });
    }
  }

  private read(path: string, isUsers: boolean): Extract<Reading, { kind: 'text' }> | undefined {
    if (this.seen.has(path)) return undefined;
    const reading = this.reader.read(path, isUsers);
    if (reading.kind === 'refused') this.skip(path, reading.why);
    return reading.kind === 'text' && !this.seen.has(reading.real) ? reading : undefined;
  }

  /** Most words after an `@` are people or packages, so only a missing Markdown file is reported. */
  private targetOf(name: string, folders: readonly string[]): string | undefined {
    const expanded = name.replace(/^~(?=\/)/, () => userHomes(this.policy.env)[0] ?? '~');
    const bare = expanded.replace(/[.,;:!?)*]{1,8}$/, '');
    const paths = folders.flatMap((folder) => [resolve(folder, bare), resolve(folder, expanded)]);
    const target = paths.find((path) => inspect(path));
    if (!target && paths[0]?.endsWith('.md')) this.skip(paths[0], 'it does not exist');
    return target && !inspect(target)?.isDirectory() ? target : undefined;
  }

  private skip(path: string, why: string): void {
    const { skipped } = this.found;
    if (this.seen.has(`skipped ${path}`) || skipped.length >= MAX_FILES) return;
    this.seen.add(`skipped ${path}`);
    skipped.push({ path, why });
  }
}

/** `paths` is a list, or one string with commas between the globs. */
function globsIn(paths: unknown): string[] {
  return [paths]
    .flat()
    .flatMap((item) => (typeof item === 'string' ? (item.match(/(?:\{[^{}]*\}|[^,])+/g) ?? []) : []))
    .map((glob) => glob.trim().replace(/^\.?\/|\/$/g, ''))
    .filter(Boolean);
}
