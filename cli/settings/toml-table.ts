import { closest } from 'fastest-levenshtein';
import { UserError } from '../../activities/util/user-error.js';
import { keyOf } from './catalog.js';
import { type Parser, parseFrom } from './values.js';

/** A TOML table that can say on which line each of its keys stands. Keys match in any case, with `-` or `_`. */
export class Table {
  constructor(
    private readonly path: string,
    private readonly lines: readonly string[],
    private readonly values: Record<string, unknown>,
    private readonly firstLine: number,
  ) {}

  keys(): string[] {
    return Object.keys(this.values);
  }

  /** `misplaced` explains keys that have a meaning, but not here. */
  withKeys(names: readonly string[], misplaced: Record<string, string> = {}): this {
    for (const key of this.keys()) {
      if (this.keys().some((other) => other !== key && bare(other) === bare(key)))
        throw this.fault(`${key} is given twice`, key);
      if (names.some((name) => bare(name) === bare(key))) continue;
      const [, explanation] = Object.entries(misplaced).find(([name]) => bare(name) === bare(key)) ?? [];
      if (explanation) throw this.fault(explanation, key);
      throw this.fault(
        `there is no key "${key}" here. The nearest is "${closest(key.toLowerCase(), names.map(keyOf))}"`,
        key,
      );
    }
    return this;
  }

  unchecked(name: string): unknown {
    return this.values[this.written(name)];
  }

  single(name: string): string | undefined {
    const value = this.values[this.written(name)];
    if (typeof value === 'object') throw this.fault(`${keyOf(name)} takes a single value`, name);
    return value === undefined ? undefined : String(value as string | number | boolean);
  }

  list(name: string): string[] | undefined {
    const value = this.values[this.written(name)];
    const items = value === undefined ? undefined : [value].flat();
    if (items === undefined || items.every((item) => typeof item === 'string')) return items;
    throw this.fault(`${keyOf(name)} takes a list of texts in quotes`, name);
  }

  parse<Value>(name: string, parser: Parser<Value>): Value | undefined {
    const text = this.single(name);
    return text === undefined ? undefined : parseFrom(this.sourceOf(name), text, parser);
  }

  table(name: string): Table {
    return this.child(name, this.values[this.written(name)] ?? {}, this.lineOf(name));
  }

  tables(name: string): Table[] {
    let line = this.firstLine - 1;
    return [this.values[this.written(name)] ?? []]
      .flat()
      .map((value) => this.child(name, value, (line = this.lineOf(name, line + 1))));
  }

  sourceOf(name: string): string {
    return `${this.path}, line ${this.lineOf(name) + 1}: ${this.written(name)}`;
  }

  fault(problem: string, name?: string): UserError {
    return new UserError(
      `${this.path}, line ${(name === undefined ? this.firstLine : this.lineOf(name)) + 1}: ${problem}.`,
    );
  }

  private child(name: string, value: unknown, line: number): Table {
    if (typeof value !== 'object' || Array.isArray(value)) throw this.fault(`${name} must be a table`, name);
    return new Table(this.path, this.lines, value as Record<string, unknown>, line);
  }

  private written(name: string): string {
    return Object.hasOwn(this.values, name) ? name : (this.keys().find((key) => bare(key) === bare(name)) ?? name);
  }

  /** The parser keeps no positions, so this is the first line, from the table's own, on which the key is named. */
  private lineOf(name: string, from = this.firstLine): number {
    const key = this.written(name).replace(/\W/g, '\\$&');
    const naming = new RegExp(`^[^#]*?(?:^|[\\s.[{,])["']?${key}["']?\\s*[=.\\]]`);
    const line = this.lines.findIndex((text, index) => index >= from && naming.test(withoutTexts(text)));
    return line === -1 ? this.firstLine : line;
  }
}

/** A text value could hold what looks like a key. */
const withoutTexts = (line: string): string => line.replace(/=\s*(?:"(?:[^"\\]|\\.)*"|'[^']*')/g, '=');

const bare = (key: string): string => key.toLowerCase().replace(/[-_]/g, '');
