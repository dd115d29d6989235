import type { Environment } from './home.js';

const MODEL_KEYS = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_CUSTOM_HEADERS'];
const SHORTEST_REDACTED = 8;

const SECRET_NAMES = [
  /(TOKEN|SECRETS?|PASSWORDS?|PASSWD|PASSPHRASE|CREDENTIALS?|(API|ACCESS|SECRET|PRIVATE)_?KEYS?)\d*(_|$)/,
  /(^|_)(KEY|PASS|AUTH|AUTHORIZATION|BEARER|COOKIE|CREDS|PAT|JWT|DSN|WEBHOOK|MNEMONIC)\d*(_|$)/,
  /_(PWD|PW|CONNECTION_STRING)$|^(SSHPASS|BW_SESSION|OP_SESSION_.*|TEMPORAL_GRPC_META_.*|(ANTHROPIC|OTEL)_.*HEADERS)$/,
];
const HARMLESS_NAME = /^GIT_CONFIG_KEY_\d+$|_SOCK$|(PUBLIC|PUBLISHABLE)_KEY$/;

/** Each captures the part that is secret even when it appears alone. */
const SECRET_VALUES = [
  /:\/\/[^\s/:@]*:([^\s/]+)@/,
  /https?:\/\/([\w-]{20,})@/,
  /(?:^|[?&;\s])(?:password|pwd|token|access_token|api_?key|secret|sig|accountkey)=([^\s&;]+)/i,
  /\bauthorization: *(?:bearer|basic|token) +([^\s'"]+)/i,
  /\b((?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-ant-|sk-proj-|[sr]k_live_)[\w-]{20,}|(?:AKIA|ASIA)[A-Z\d]{16})/,
  /hooks\.slack\.com\/services\/(\S+)/,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----\s*(\S+)/,
];

const COMMONPLACE = new Set(
  `admin administrator anonymous changeit changeme database default development disabled dummy example false guest
   localhost minioadmin mongodb mysql optional pass password placeholder postgres postgresql production rabbitmq redis
   required root secret standard test testing true undefined user username 12345678`.split(/\s+/),
);

/** The variables that are secret by their name or by their value, sorted. */
export function secretNames(env: Environment): string[] {
  const keyless = withoutModelKey(env);
  return Object.entries(env)
    .filter(([name, value]) => value && (!(name in keyless) || isSecretName(name) || secretParts(value).length > 0))
    .map(([name]) => name)
    .sort();
}

/** Also for the keys of settings files, such as `smtpPass` or `api-key`. */
export function isSecretName(name: string): boolean {
  const words = name.replace(/[^a-zA-Z\d]|(?<=[a-z])(?=[A-Z])/g, '_').toUpperCase();
  return !HARMLESS_NAME.test(words) && SECRET_NAMES.some((pattern) => pattern.test(words));
}

/** Drops the model key under its own names and under any other. */
export function withoutModelKey(env: Environment): Environment {
  const keys = MODEL_KEYS.map((name) => env[name]?.trim() ?? '').filter(isDistinctive);
  // A short stand-in for a key, as local servers take, can be part of a path by chance.
  const holdsKey = (value = ''): boolean => keys.some((key) => (key.length < 20 ? value === key : value.includes(key)));
  return Object.fromEntries(
    Object.entries(env).filter(([name, value]) => !MODEL_KEYS.includes(name) && !holdsKey(value)),
  );
}

/** Replaces the values of secret variables by `[redacted NAME]`. Text that is already redacted stays as it is. */
export function redactor(env: Environment): (text: string) => string {
  const labels = new Map<string, string>();
  for (const name of [...secretNames(env), ...MODEL_KEYS]) {
    const value = env[name]?.trim() ?? '';
    const secrets = telltales(value);
    if (MODEL_KEYS.includes(name) && value.length >= SHORTEST_REDACTED) secrets.push(value);
    const label = `[redacted ${name}]`;
    for (const spelling of secrets.flatMap(spellings)) labels.set(spelling, label).set(label, label);
  }
  if (labels.size === 0) return (text) => text;
  const longestFirst = [...labels.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('|'), 'g');
  return (text) => text.replace(pattern, (found) => labels.get(found) ?? found);
}

/** The pieces of a value that give it away. Single lines count, since a reader may be shown only some of them. */
function telltales(value: string): string[] {
  const parts = secretParts(value);
  const isStock = parts.length > 0 && parts.every((part) => COMMONPLACE.has(part.toLowerCase()));
  const isPath = /^~?(\/[\w.@-]{1,24}){2,}$/.test(value);
  if (isStock || isPath) return [];
  const lines = value.split(/\s*\n\s*/).filter((line) => line.length >= 16 && !line.startsWith('-----'));
  const headerValues = lines.flatMap((line) => /^[\w-]+: +(?:\w+ )?(\S{16,})$/.exec(line)?.[1] ?? []);
  // A regular expression cannot hold a literal of any length.
  return [value, ...parts, ...lines, ...headerValues]
    .flatMap((text) => (text.length > 4096 ? (text.match(/.{1,4096}/gs) ?? []) : text))
    .filter(isDistinctive);
}

function secretParts(value: string): string[] {
  return SECRET_VALUES.flatMap((pattern) => pattern.exec(value)?.[1] ?? []);
}

function isDistinctive(text: string): boolean {
  return text.length >= SHORTEST_REDACTED && !COMMONPLACE.has(text.toLowerCase());
}

function spellings(secret: string): string[] {
  return [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())];
}
