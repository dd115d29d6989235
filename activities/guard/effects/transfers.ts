import { type Call, literal, type Word } from '../reading/call.js';
import { readOptions } from '../reading/options.js';
import { SSH_VALUED } from '../reading/remote.js';
import { hostOf } from './hosts.js';
import { httpRequest } from './http.js';
import type { Transfer } from './secrets.js';

const STDIN = literal('-');
const SIGNS_IN = /^(authorization|[\w-]*(api-?key|token))\s*:/i;
const COPY_VALUED = 'e F i J o P S rsh exclude include filter exclude-from password-file profile region acl';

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
  const isRemote = ({ text }: Word): boolean => /^[^/]+:/.test(text);
  const target = operands.at(-1);
  const host = target && isRemote(target) ? hostOf(target.text) : undefined;
  return { host, files: operands.filter((word) => !isRemote(word)), outside: true };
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
