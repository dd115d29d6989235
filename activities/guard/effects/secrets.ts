import { basename } from 'node:path';
import { isWithin } from '../../util/files.js';
import { absolute, type Call, upstream, type Word } from '../reading/call.js';
import type { Line } from '../reading/line.js';
import { CommandIndex } from '../rules/match.js';
import type { Effect } from '../rules/rule.js';
import { secretVariables } from './credentials.js';
import { isLocal } from './hosts.js';
import { list } from './wording.js';

/** What a command would send, and where. */
export interface Transfer {
  host: string | undefined;
  /** `-` is standard input. */
  files: Word[];
  /** Words that are sent as they are. */
  texts?: Word[];
  outside?: boolean;
}

const SECRET_NAME =
  /^(\.env([.*][\w.*-]*)?|[\w.-]+\.env|\.envrc|id_(rsa|dsa|ecdsa|ed25519)\w*|\.(netrc|npmrc|pypirc|pgpass|git-credentials|htpasswd|\w+_history)|kubeconfig|wallet\.dat|\.?(credentials?|secrets?|passwords?|tokens?)(\.(json|ya?ml|toml|txt|ini|csv|db))?|service[-_]?account[\w-]*\.json|.*\.(pem|key|p12|pfx|jks|keystore|kdbx|tfstate|tfvars))$/i;
const SECRET_FOLDER =
  /(^|\/)\.?(\.ssh|\.aws|\.gnupg|\.kube|\.azure|secrets)(\/|$)|^\/etc\/(shadow|passwd|ssh|ssl\/private)|^\/proc\/\w+\/environ/i;
const PERSONAL = /^(~|\/(home|Users)\/[^/]|\/root\b)/;
const HARMLESS = /\.(pub|example|sample|template|dist)$/;
const PACKS = /^(tar|zip|7z|gzip|cp|cat|base64|gpg|openssl|env|printenv|tee)$/;
const REVEALS = new CommandIndex([
  {
    commands: [
      'printenv|history',
      'gh auth token',
      'gcloud auth print-*',
      'gcloud secrets versions access',
      'aws configure|secretsmanager|sts get|get-secret-value|get-session-token|export-credentials',
      'kubectl get secret*',
      'vault|op read|kv|item',
      'security find-*|dump-keychain',
      'pass show',
    ],
  },
]);

/** An `assess` for commands that send something, given how to read what they send. */
export function exposes(read: (call: Call) => Transfer): (call: Call, line: Line) => Effect | undefined {
  return (call, line) => {
    const { host, files, texts = [], outside } = read(call);
    if (host === undefined || isLocal(host)) return undefined;
    const found = [
      ...files.map((word) => ({
        word,
        secrets: word.text === '-' ? secretsFrom(call.stdin, host, line) : secretsInFile(word, call, host, line),
      })),
      ...texts.map((word) => ({ word, secrets: [...variablesIn(word, host), ...secretsFrom(word.from, host, line)] })),
    ].filter(({ secrets }) => secrets.length > 0);
    if (found.length === 0) return undefined;
    const secrets = found.flatMap((each) => each.secrets);
    // The sandbox hides secrets other than the workspace's own files, so sending those needs to run outside it.
    const hidden = secrets.some((secret) => /^[$~/]|^the /.test(secret) && !isWithin(line.context.workspace, secret));
    const named = found.map(({ word }) => word);
    return { scope: `${list(secrets)} to ${list([host])}`, outside: outside || hidden, named };
  };
}

function secretsInFile(word: Word, call: Call, host: string, line: Line): string[] {
  if (isSecretFile(word.text, call, line)) return [word.text];
  const earlier = line.calls.slice(0, line.calls.indexOf(call)).slice(-100);
  const writers = earlier.filter(({ program, words, outputs }) =>
    [...outputs, ...(PACKS.test(program) ? words : [])].some(({ text }) => text === word.text),
  );
  return secretsFrom([...word.from, ...writers], host, line);
}

function secretsFrom(calls: readonly Call[], host: string, line: Line): string[] {
  return upstream(calls).flatMap((call) => {
    const { program, words, args } = call;
    const dumpsEnvironment = /^(env|set|export)$/.test(program) && args.every((arg) => arg.startsWith('-'));
    if (dumpsEnvironment || REVEALS.find(call).length > 0)
      return `the output of ${[program, ...args.slice(0, 2)].join(' ')}`;
    const variables = words.flatMap((word) => variablesIn(word, host));
    if (/^(echo|printf|curl|wget|ssh)$/.test(program))
      return program === 'echo' || program === 'printf' ? variables : [];
    const paths = args.filter((arg, at) => !arg.startsWith('-') && args[at - 1] !== '--exclude');
    const operands = /grep|^(rg|jq|sed|awk)$/.test(program) ? paths.slice(1) : paths;
    return [...variables, ...operands.filter((arg) => isSecretFile(arg, call, line))];
  });
}

/** A key that goes to the service it is named for is only signing in. */
function variablesIn({ text, known }: Word, host: string): string[] {
  const isOwn = (name: string): boolean => host.toLowerCase().includes(name.toLowerCase().split('_', 1)[0] ?? '');
  return known ? [] : secretVariables(text).flatMap((name) => (isOwn(name) ? [] : `$${name}`));
}

function isSecretFile(text: string, { cwd }: Call, { context }: Line): boolean {
  if (text.length > 1000 || HARMLESS.test(text)) return false;
  if (SECRET_NAME.test(basename(text)) || SECRET_FOLDER.test(text) || text.startsWith('~')) return true;
  const path = absolute(cwd, text);
  if (!path || isWithin(context.workspace, path)) return false;
  return isWithin(context.userHome, path) || PERSONAL.test(path);
}
