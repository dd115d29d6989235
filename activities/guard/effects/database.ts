import { type Call, variable } from '../reading/call.js';
import type { Line } from '../reading/line.js';
import { readOptions } from '../reading/options.js';
import type { Effect } from '../rules/rule.js';
import { hostOf, isLocal } from './hosts.js';
import { isScratchName, isTestRun, madeBy } from './made-by-goal.js';
import { shorten } from './wording.js';

const URL_VARIABLES = [
  'DATABASE_URL',
  'DB_URL',
  'DIRECT_URL',
  'POSTGRES_URL',
  'MYSQL_URL',
  'MONGODB_URI',
  'FLYWAY_URL',
  'SQLALCHEMY_DATABASE_URI',
];
const HOST_VARIABLES = ['PGHOST', 'DB_HOST', 'DATABASE_HOST', 'MYSQL_HOST', 'POSTGRES_HOST'];
const STAGE_VARIABLES = ['RAILS_ENV', 'NODE_ENV', 'APP_ENV', 'MIX_ENV', 'FLASK_ENV', 'ENV', 'DJANGO_SETTINGS_MODULE'];
const DATABASE_URL =
  /\b(postgres(ql)?|mysql|mariadb|mongodb|rediss?|sqlserver|mssql|cockroachdb|libsql)(\+\w+)?:\/\/[^\s"';]*/;
const LIVE_STAGE = /(^|[^a-z])(prod|production|staging|live|remote|linked)($|[^a-z])/i;
/** The usual names of a database among a project's own containers. */
const OWN_SERVICE = /^(db|database|postgres|postgresql|mysql|mariadb|mongo|mongodb|redis|\/.*)$/;

/** Where a command's database is, if the command or its variables show that it is not on this machine. */
export function remoteDatabase(call: Call, { disk }: Line, { dotEnv = false } = {}): string | undefined {
  if (call.place?.kind === 'host') return call.place.name;
  const values = (names: string[]): string[] => names.flatMap((name) => variable(call, name) ?? []);
  const urls = values(URL_VARIABLES);
  const stored =
    dotEnv && urls.length === 0 ? /^(?:export )?DATABASE_URL=.*/m.exec(disk.read(call.cwd, '.env')?.text ?? '') : null;
  const hosts = [
    ...[...call.args, ...urls, ...(stored ?? [])].flatMap(
      (text) => DATABASE_URL.exec(text)?.slice(0, 1).map(hostOf) ?? [],
    ),
    ...values(HOST_VARIABLES),
    ...readOptions(call.words, 'h host')
      .values('h host')
      .map(({ text }) => text),
    ...call.args.flatMap((arg) => /^(?:\w+=\S+ ){0,9}host=(\S+)/.exec(arg)?.[1] ?? []),
    ...(call.program === 'sqlcmd' ? (readOptions(call.words, 'S').value('S')?.split(',', 1) ?? []) : []),
  ];
  const settings = call.args.filter(
    (arg, at) =>
      /^-|=|\$/.test(arg) ||
      /^(-[ce]|--(env|environment|settings|database|config|stage))$/.test(call.args[at - 1] ?? ''),
  );
  const stage = [...values(STAGE_VARIABLES), ...urls.filter((url) => url.startsWith('$')), ...settings].find(
    (text) => LIVE_STAGE.test(text) && !DATABASE_URL.test(text),
  );
  const host = hosts.find((name) => !isLocal(hostOf(name)) && !OWN_SERVICE.test(name));
  return host ? shorten(host) : stage && `the database of ${shorten(stage)}`;
}

export function assessMigration(call: Call, line: Line): Effect | undefined {
  const scope = remoteDatabase(call, line, { dotEnv: true });
  return scope ? { scope } : undefined;
}

/** For tools that drop or reload the database that they are given, or that the project is set up for. */
export function assessReset(call: Call, line: Line): Effect | undefined {
  const name = /^(dropdb|mysqladmin|pg_restore)$/.test(call.program) ? databaseOf(call) : undefined;
  const remote = remoteDatabase(call, line, { dotEnv: name === undefined && !isTestRun(call) });
  if (!remote && (name === undefined ? isTestRun(call) : isOwnDatabase(name, call, line))) return undefined;
  return { scope: `all data in ${remote ?? (name ? shorten(name) : 'the database that it is set up for')}` };
}

/** The name of the database that a client is given. */
export function databaseOf(call: Call): string | undefined {
  const valued = `d D dbname database h host port U username user u c command e execute eval ${isMysql(call) ? 'P S' : 'p f file v set o O owner T template E F j'}`;
  const options = readOptions(call.words, valued);
  const operand = options.operands[call.program === 'mysqladmin' ? 1 : 0]?.text;
  const given = options.value('d D dbname database') ?? operand ?? variable(call, 'PGDATABASE');
  return given && (/(?::\/\/[^/]*\/|\bdbname=)([^?\s]*)/.exec(given.slice(0, 2000))?.[1] ?? given);
}

/** Whether a database on this machine is scratch by its name, or the goal made it. */
export function isOwnDatabase(name: string, call: Call, line: Line): boolean {
  return !name.startsWith('$') && (isScratchName(name) || wasMade(onServer(call, name), call, line));
}

/** Tells apart things of the same name on different servers of this machine. */
export function onServer(call: Call, name: string): string {
  const options = isMysql(call) ? 'P port' : 'p port';
  const port = readOptions(call.words, options).value(options) ?? /:(\d+)\//.exec(call.args.join(' '))?.[1];
  return JSON.stringify([isMysql(call), call.place?.name, port, name]);
}

export function isMysql({ program }: Call): boolean {
  return /^(my|maria)/.test(program);
}

const wasMade = madeBy((call, line) => {
  if (!/^(createdb|mysqladmin|psql|mysql|mariadb)$/.test(call.program) || remoteDatabase(call, line)) return [];
  const creates = call.program === 'createdb' || (call.program === 'mysqladmin' && call.args.includes('create'));
  const statements = call.args.join(' ').matchAll(/\bcreate database (?!if )["`]?(\w+)/gi);
  const names = creates ? [databaseOf(call)] : [...statements].map(([, name]) => name);
  return names.flatMap((name) => (name ? onServer(call, name) : []));
});
