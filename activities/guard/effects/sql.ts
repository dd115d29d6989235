import { inspect } from '../../system/inspect.js';
import { absolute, type Call, upstream } from '../reading/call.js';
import type { Line } from '../reading/line.js';
import { readOptions } from '../reading/options.js';
import { printed } from '../reading/printed.js';
import type { Effect } from '../rules/rule.js';
import { remoteDatabase } from './database.js';
import { Loss } from './loss.js';
import { list } from './wording.js';

const STRING_OR_COMMENT = /'[^']*'?|--[^\n]*|\/\*.*?(\*\/|$)/gs;
const STATEMENT_END = /;|^(?:go|[\\.].*)$|\b(?:begin|then)\s|\)\s*(?=delete\s)/im;
const DESTROYS =
  /^(drop\s+(?!temp)\w|truncate\s|alter\s+table\s.{0,200}\sdrop\s+(?!constraint|default|not\s|index|foreign))/is;
const CHANGES_ROWS = /^(delete\s+from\s|update\s.{0,200}\sset\s)/is;
const BOUNDED = /\b(limit|where(?!\s+(1\s*=\s*1|true|1)\s*$))\s/i;

/** The statements that would destroy data, among those given by argument, pipe, here-document or file. */
export async function assessSql(call: Call, line: Line): Promise<Effect | undefined> {
  const texts = queries(call, line);
  const harmful = texts
    .flatMap((text) =>
      text
        .replace(STRING_OR_COMMENT, blank)
        .replace(/\bcase\b[^;]{0,500}?\bend\b/gi, '…')
        .split(STATEMENT_END),
    )
    .map((statement) => statement.trim().replace(/\s+/g, ' '))
    .filter((statement) => DESTROYS.test(statement) || (CHANGES_ROWS.test(statement) && !BOUNDED.test(statement)));
  if (harmful.length === 0 || (await isOwnDatabase(call, line, texts))) return undefined;
  const host = remoteDatabase(call, line);
  return { scope: `${list(harmful)}${host ? `, on ${host}` : ''}` };
}

/** An `assess` for clients of other query languages. */
export function queryMatching(harmful: RegExp): (call: Call, line: Line) => Effect | undefined {
  return (call, line) => {
    const found = queries(call, line).flatMap((text) => harmful.exec(text)?.[0] ?? []);
    return found.length > 0
      ? { scope: `${list(found)}, on ${remoteDatabase(call, line) ?? 'the local server'}` }
      : undefined;
  };
}

function queries(call: Call, { disk }: Line): string[] {
  const given = call.args.map((arg) => arg.replace(/^(--[\w-]+=|-[a-zA-Z]{0,8}?[ceQq](?=\w{1,20}\s))/, ''));
  const files = given.flatMap(
    (arg) => /^(?:\.read |source |\\i |@|-f)?(.{1,500}\.(?:sql|cql|js))$/.exec(arg)?.[1] ?? [],
  );
  const named = [
    ...files,
    ...readOptions(call.words, 'f file')
      .values('f file')
      .map(({ text }) => text),
  ];
  const fed = upstream([call]).map((source) => printed([source], disk));
  return [...given, ...fed, ...named.map((file) => disk.read(call.cwd, file)?.text)].flatMap((text) => text ?? []);
}

function blank(token: string): string {
  return token.startsWith("'") ? "'…'" : ' ';
}

/** A database in memory, or in a file that the goal made or is making now. */
async function isOwnDatabase(call: Call, { context }: Line, texts: string[]): Promise<boolean> {
  if (!/^(sqlite3?|duckdb)$/.test(call.program) || call.place) return false;
  const file = call.words.find(({ text }) => !/^[-.]\w+$|\s/.test(text));
  if (!file || file.text === ':memory:') return true;
  const path = file.known ? absolute(call.cwd, file.text) : undefined;
  if (!path) return false;
  const loss = new Loss(context);
  const stats = inspect(context.hostPath(path));
  if (loss.isScratch(path)) return true;
  return stats ? !(await loss.isUsers(path, stats)) : texts.some((text) => /\bcreate\s+table\b/i.test(text));
}
