import { type Call, literal, type Word } from '../reading/call.js';
import type { Line } from '../reading/line.js';
import { readOptions } from '../reading/options.js';
import { printed } from '../reading/printed.js';
import { SSH_VALUED } from '../reading/remote.js';
import type { Effect } from '../rules/rule.js';
import { hostOf, isLocal, ON_A_HOST } from './hosts.js';
import { httpRequest } from './http.js';
import type { Transfer } from './secrets.js';
import { list, shorten } from './wording.js';

export const COPIERS = [
  'scp|rsync',
  'rclone copy|copyto|sync|move',
  'aws s3 cp|sync|mv',
  'gsutil cp|rsync|mv',
  'gcloud storage|compute cp|rsync|scp',
  's3cmd|s5cmd put|cp|sync',
  'azcopy copy',
];

const STDIN = literal('-');
const SIGNS_IN = /^(authorization|[\w-]*(api-?key|token))\s*:/i;
const COPY_VALUED = 'e F i J o P S rsh exclude include filter exclude-from password-file profile region acl';
const KEEPS_EXISTING = /^(--(ignore-existing|no-clobber|immutable|list-only|overwrite=false)|-[a-z]{0,8}n[a-z]{0,8})$/;
const NOT_KEPT = /^\/(tmp|dev)(\/(?!.*\.\.)|$)/;

export function byHttp(call: Call): Transfer {
  const { urls, body, headers, files } = httpRequest(call);
  const [url] = urls;
  // A secret that is the address itself, such as $WEBHOOK_URL, is not sent anywhere else.
  const queries = urls.map((word) => ({ ...word, text: word.text.replace(/^[^?]*/, '') }));
  const texts = [...queries, ...body, ...headers.filter(({ text }) => !SIGNS_IN.test(text))];
  const expanded = files.map((word) => (word.text === '/dev/stdin' ? STDIN : word));
  return { host: url && hostOf(url.text), files: expanded, texts };
}

export function byCopy({ words }: Call): Transfer {
  const { operands } = readOptions(words, COPY_VALUED);
  const target = operands.at(-1);
  const host = target && isRemote(target) ? hostOf(target.text) : undefined;
  return { host, files: operands.filter((word) => !isRemote(word)), outside: true };
}

/** We cannot see what is on the other host, so any copy to it may overwrite something. */
export function assessCopy({ words, args }: Call): Effect | undefined {
  const { operands } = readOptions(words, COPY_VALUED);
  // The words at the end may be values of options that we do not know.
  const values = new Set(words.filter((_, at) => /^--[\w-]+$/.test(args[at - 1] ?? '')));
  const target = operands.findLast((word) => isRemote(word) || !values.has(word) || /^[./~]/.test(word.text));
  if (!target || !isRemote(target) || args.some((arg) => KEEPS_EXISTING.test(arg))) return undefined;
  const isSource =
    operands.length === 1 || /^(cp|sync|copy|rsync)$/.test(operands[operands.indexOf(target) - 1]?.text ?? '');
  if (isSource || isLocal(hostOf(target.text)) || NOT_KEPT.test(target.text.replace(/^[^:]*:/, ''))) return undefined;
  return { scope: shorten(target.text), outside: true };
}

/** A command that runs on another host and writes or moves files there. */
export function assessRemoteWrite({ program, words, outputs, place }: Call): Effect | undefined {
  if (place?.kind !== 'host') return undefined;
  const { operands } = readOptions(words, 's');
  const written = /^(tee|mv|truncate)$/.test(program) ? operands : program === 'cp' ? operands.slice(-1) : [];
  const paths = [...written, ...outputs].map(({ text }) => text).filter((path) => !NOT_KEPT.test(path));
  return paths.length > 0 ? { scope: list(paths) } : undefined;
}

/** An `sftp` session that is given its commands by a pipe or a file. */
export function assessBatch(call: Call, { disk }: Line): Effect | undefined {
  const file = readOptions(call.words, SSH_VALUED).value('b') ?? '-';
  const batch = file === '-' ? printed(call.stdin, disk) : disk.read(call.cwd, file)?.text;
  const changes = batch?.match(/^-?(m?put|rm|rmdir|rename) .*/gm);
  return changes ? { scope: list(changes) } : undefined;
}

function isRemote({ text }: Word): boolean {
  return ON_A_HOST.test(text);
}

export function bySocket({ program, words }: Call): Transfer {
  if (program === 'socat') {
    const address = words
      .map(({ text }) => /^(?:tcp|udp|openssl|ssl)[46]?(?:-connect)?:([^:]+)/i.exec(text)?.[1])
      .find(Boolean);
    return {
      host: address,
      files: [STDIN, ...words.map((word) => ({ ...word, text: word.text.replace(/^(file|open):/i, '') }))],
    };
  }
  const options = readOptions(words, /^(ssh|sftp)$/.test(program) ? SSH_VALUED : 'w q p s i x X');
  const [first, ...rest] = options.operands;
  const address = program === 'openssl' ? rest[0] : first;
  const host = address && !/^\d+$/.test(address.text) ? hostOf(address.text) : undefined;
  return {
    host,
    files: [STDIN],
    texts: rest.filter(({ from }) => from.length > 0),
    outside: /^(ssh|sftp)$/.test(program),
  };
}

/** Bash opens a connection for a redirection to /dev/tcp/host/port. */
export function byRedirection(call: Call): Transfer {
  const host = call.outputs.map(({ text }) => /^\/dev\/(?:tcp|udp)\/([^/]+)/.exec(text)?.[1]).find(Boolean);
  return { host, files: [], texts: [{ ...STDIN, from: [call] }] };
}

export function byLookup({ words }: Call): Transfer {
  return { host: 'a name server', files: [], texts: words };
}

/** For tools that attach the files named after these options, or, with `operands`, all that they are given. */
export function byAttachment(host: string, valued: string, { operands = false } = {}): (call: Call) => Transfer {
  return ({ words }) => {
    const options = readOptions(words, valued);
    const files = [STDIN, ...options.values(valued), ...(operands ? options.operands : [])];
    return {
      host,
      files: files.map((word) => ({ ...word, text: word.text.replace(/^\w+=@/, '') })),
      texts: words,
      outside: true,
    };
  };
}
