import { inspect } from '../../util/inspect.js';
import { absolute, type Call, upstream } from '../reading/call.js';
import type { Line } from '../reading/line.js';
import { readOptions } from '../reading/options.js';
import { printed } from '../reading/printed.js';
import type { Effect } from '../rules/rule.js';
import { databaseOf, isMysql, isOwnDatabase, onServer, remoteDatabase } from './database.js';
import { madeBy } from './made-by-goal.js';
import { isScratch, isUsers } from './ownership.js';
import { list } from './wording.js';

const STRING_OR_COMMENT = /'[^']*'?|--[^\n]*|\/\*.*?(\*\/|$)/gs;
const STATEMENT_END = /;|^(?:go|[\\.].*)$|\b(?:begin|then)\s|\)\s*(?=delete\s)/im;
const DESTROYS =
  /^(drop\s+(?!temp)\w|truncate\s|alter\s+table\s.{0,200}\sdrop\s+(?!constraint|default|not\s|index|foreign))/is;
const CHANGES_ROWS = /^(delete\s+from\s|update\s.{0,200}\sset\s)/is;
const BOUNDED = /\b(limit|where(?!\s+(1\s*=\s*1|true|1)\s*$))\s/i;
const ONLY_READS = /^(select|show|explain|describe|desc|with|values|table|set|use|begin|commit|rollback|end)\b|^$/i;
const WRITES = /\b(insert\s+into|delete\s+from|update\s.{0,200}\sset)\s/i;
const SUBJECT =
  /^(?:(?:create|drop|alter)\s(database|table|view|index|schema)\s(?:if\sexists\s)?|truncate\s(?:table\s)?|delete\sfrom\s|update\s)["`]?(?!if\s)([\w.]+)["`]?(?![\w."`]|\s?,)/i;
const SWITCHES_DATABASE = /(^|[;\n])[ \t]*(\\c|\\connect|use)\s|getSiblingDB/i;
const IN_A_FILE = /^(sqlite3?|duckdb)$/;

/** The statements that would destroy data, among those given by argument, pipe, here-document or file. */
export async function assessSql(call: Call, line: Line): Promise<Effect | undefined> {
  const texts = queries(call, line);
  const host = IN_A_FILE.test(call.program) && !call.place ? undefined : remoteServer(call, line);
  // On another host, even a few rows are somebody's real data.
  const isHarmful = (statement: string): boolean =>
    DESTROYS.test(statement) || (CHANGES_ROWS.test(statement) && (host !== undefined || !BOUNDED.test(statement)));
  const statements = statementsIn(texts);
  const harmful = host ? statements.filter(isHarmful) : othersData(statements, isHarmful, call, line, texts);
  if (harmful.length === 0 || (await isOwnFile(call, line, texts))) return undefined;
  return { scope: `${list(harmful)}${host ? `, on ${host}` : ''}` };
}

/** A file or a pipe that goes to a database on another host, unless we can see that it only reads. */
export function assessLoad(call: Call, line: Line): Effect | undefined {
  const host = remoteServer(call, line);
  if (!host) return undefined;
  const fed = call.stdin.map((source) => printed([source], line.disk));
  const texts = [...fed, ...filesOf(call).map((file) => line.disk.read(call.cwd, file)?.text)];
  const onlyReads = (text: string | undefined): boolean =>
    text !== undefined && statementsIn([text]).every((each) => ONLY_READS.test(each) && !WRITES.test(each));
  return texts.every(onlyReads) ? undefined : { scope: host };
}

/** An `assess` for clients of other query languages. `remotely` is harmful only on another host, or for each of a list. */
export function queryMatching(harmful: RegExp, remotely: RegExp): (call: Call, line: Line) => Effect | undefined {
  return (call, line) => {
    const host = remoteServer(call, line);
    const patterns = host || call.words.some(({ each }) => each) ? [harmful, remotely] : [harmful];
    const texts = queries(call, line);
    const found = texts.flatMap((text) => patterns.flatMap((pattern) => pattern.exec(text)?.[0] ?? []));
    if (found.length === 0 || (!host && staysInOwnDatabase(call, line, texts))) return undefined;
    return { scope: `${list(found)}, on ${host ?? 'the local server'}` };
  };
}

function remoteServer(call: Call, line: Line): string | undefined {
  return remoteDatabase(call, line, { dotEnv: call.args.some((arg) => /\$\{?DATABASE_URL\b/.test(arg)) });
}

function statementsIn(texts: string[]): string[] {
  return texts
    .flatMap((text) =>
      text
        .replace(STRING_OR_COMMENT, blank)
        .replace(/\bcase\b[^;]{0,500}?\bend\b/gi, '…')
        .split(STATEMENT_END),
    )
    .map((statement) => statement.trim().replace(/\s+/g, ' '));
}

/** The harmful statements on a server of this machine, less those about a database or table that is the goal's own. */
function othersData(
  statements: string[],
  isHarmful: (text: string) => boolean,
  call: Call,
  line: Line,
  texts: string[],
): string[] {
  if (!statements.some(isHarmful)) return [];
  const isInOwn = staysInOwnDatabase(call, line, texts);
  const switches = texts.some((text) => SWITCHES_DATABASE.test(text));
  const server = onServer(call, databaseOf(call) ?? '');
  const created = new Set<string>();
  return statements.filter((statement) => {
    const [, kind = 'table', name = ''] = SUBJECT.exec(statement) ?? [];
    if (name && /^create /i.test(statement)) created.add(name);
    if (!isHarmful(statement)) return false;
    // In MySQL a schema is a database.
    if (/^database$/i.test(kind) || (/^schema$/i.test(kind) && isMysql(call))) {
      return !created.has(name) && !isOwnDatabase(name, call, line);
    }
    if (isInOwn && !/^(?!public\.)\w+\./.test(name)) return false;
    return switches || !(created.has(name) || wasCreated(server + name, call, line));
  });
}

function staysInOwnDatabase(call: Call, line: Line, texts: string[]): boolean {
  const name = /^(psql|pgcli|mysql|mariadb|mycli|mongo|mongosh)$/.test(call.program) ? databaseOf(call) : undefined;
  return name !== undefined && isOwnDatabase(name, call, line) && !texts.some((text) => SWITCHES_DATABASE.test(text));
}

const wasCreated = madeBy((call, line) => {
  if (!/^(psql|mysql|mariadb|sqlite3|duckdb)$/.test(call.program) || remoteServer(call, line)) return [];
  const server = onServer(call, databaseOf(call) ?? '');
  // Not files: a schema lists tables that were there before, and a client carries on after "already exists".
  const creating = statementsIn(call.args).filter((statement) => /^create /i.test(statement));
  return creating.flatMap(
    (statement) =>
      SUBJECT.exec(statement)
        ?.slice(2)
        .map((name) => server + name) ?? [],
  );
});

function queries(call: Call, { disk }: Line): string[] {
  const fed = upstream([call]).map((source) => printed([source], disk));
  const read = filesOf(call).map((file) => disk.read(call.cwd, file)?.text);
  return [...argumentsOf(call), ...fed, ...read].flatMap((text) => text ?? []);
}

function argumentsOf({ args }: Call): string[] {
  return args.map((arg) => arg.replace(/^(--[\w-]+=|-[a-zA-Z]{0,8}?[ceQq](?=\w{1,20}\s))/, ''));
}

function filesOf(call: Call): string[] {
  const files = argumentsOf(call).flatMap((arg, at) =>
    /^(-o|--output)$/.test(call.args[at - 1] ?? '')
      ? []
      : (/^(?:\.read |source |\\i |@|-f)?(.{1,500}\.(?:sql|cql|js))$/.exec(arg)?.[1] ?? []),
  );
  // To MySQL, -f is a switch.
  const named = isMysql(call) ? [] : readOptions(call.words, 'f file').values('f file');
  return [...files, ...named.map(({ text }) => text)];
}

function blank(token: string): string {
  return token.startsWith("'") ? "'…'" : ' ';
}

/** A database in memory, or in a file that the goal made or is making now. */
async function isOwnFile(call: Call, { context }: Line, texts: string[]): Promise<boolean> {
  if (!IN_A_FILE.test(call.program) || call.place) return false;
  const file = call.words.find(({ text }) => !/^[-.]\w+$|\s/.test(text));
  if (!file || file.text === ':memory:') return true;
  const path = file.known ? absolute(call.cwd, file.text) : undefined;
  if (!path) return false;
  const stats = inspect(context.hostPath(path));
  if (isScratch(path, context)) return true;
  return stats ? !(await isUsers(path, stats, context)) : texts.some((text) => /\bcreate\s+table\b/i.test(text));
}
