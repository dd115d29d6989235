import { type Call, variable } from '../reading/call.js';
import type { Line } from '../reading/line.js';
import { readOptions } from '../reading/options.js';
import type { Effect } from '../rules/rule.js';
import { hostOf, isLocal } from './hosts.js';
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
  ];
  const settings = call.args.filter(
    (arg, at) =>
      /^-|=|\$/.test(arg) ||
      /^(-[ce]|--(env|environment|settings|database|config|stage))$/.test(call.args[at - 1] ?? ''),
  );
  const stage = [...values(STAGE_VARIABLES), ...urls.filter((url) => url.startsWith('$')), ...settings].find(
    (text) => LIVE_STAGE.test(text) && !DATABASE_URL.test(text),
  );
  const host = hosts.find((name) => !isLocal(name) && !OWN_SERVICE.test(name));
  return host ? shorten(host) : stage && `the database of ${shorten(stage)}`;
}

export function assessMigration(call: Call, line: Line): Effect | undefined {
  const scope = remoteDatabase(call, line, { dotEnv: true });
  return scope ? { scope } : undefined;
}
