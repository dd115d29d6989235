import type { Call, Word } from '../reading/call.js';
import { readOptions } from '../reading/options.js';
import type { Effect } from '../rules/rule.js';
import { hostOf, isLocal } from './hosts.js';
import { shorten } from './wording.js';

export const HTTP_CLIENTS = 'curl|wget|http|https|httpie|xh|xhs|curlie';

export interface HttpRequest {
  method: string;
  urls: Word[];
  body: Word[];
  headers: Word[];
  /** The files that it sends; `-` is standard input. */
  files: Word[];
}

const CURL_BODY = 'd data data-raw data-binary data-ascii data-urlencode json F form form-string';
const CURL_VALUED =
  `${CURL_BODY} T upload-file X request H header url u user o output A user-agent b cookie c cookie-jar e referer w ` +
  'write-out m max-time connect-timeout retry retry-delay retry-max-time x proxy E cert key cacert K config D ' +
  'dump-header r range C continue-at resolve unix-socket mail-from mail-rcpt oauth2-bearer output-dir max-redirs ' +
  'limit-rate noproxy netrc-file proto aws-sigv4';
const WGET_VALUED =
  'post-data post-file body-data body-file method header O o P T t U e i output-document user password timeout tries';

/** The request that an HTTP client would make, with the URLs of other hosts only. */
export function httpRequest(call: Call): HttpRequest {
  const request = anyRequest(call);
  return { ...request, urls: request.urls.filter(({ text }) => !isLocal(hostOf(text))) };
}

export function anyRequest(call: Call): HttpRequest {
  const request = call.program === 'curl' ? curl(call) : call.program === 'wget' ? wget(call) : httpie(call);
  return { ...request, method: request.method.toUpperCase() };
}

/** Leaves out the query and long parts of the path, which are the secret of a webhook. */
export function shownUrl(url: string): string {
  return url.replace(/[?#].*|(?<=\/)[\w:-]{24,}/gs, '…');
}

/** An `assess` for requests that change something at a matching URL. */
export function writeTo(
  address: RegExp,
  { method = /^(?!GET|HEAD|OPTIONS)/ } = {},
): (call: Call) => Effect | undefined {
  return (call) => {
    const request = httpRequest(call);
    const url = request.urls.find(({ text }) => address.test(text.slice(0, 500)));
    const shown = url && shownUrl(url.text);
    return shown && method.test(request.method) ? { scope: shorten(`${request.method} ${shown}`) } : undefined;
  };
}

function curl({ words }: Call): HttpRequest {
  const options = readOptions(words, CURL_VALUED);
  const [body, uploads] = [options.values(CURL_BODY), options.values('T upload-file')];
  const implied = options.has('G get') ? 'GET' : uploads.length > 0 ? 'PUT' : body.length > 0 ? 'POST' : 'GET';
  return {
    method: options.value('X request') ?? implied,
    urls: [...options.operands, ...options.values('url')],
    body,
    headers: options.values('H header A user-agent b cookie e referer'),
    files: [...uploads, ...attached(body, /^(?:[\w[\].-]*=?@|[\w[\].-]+=<)([^;]+)/)],
  };
}

function wget({ words }: Call): HttpRequest {
  const options = readOptions(words, WGET_VALUED);
  const [body, files] = [options.values('post-data body-data'), options.values('post-file body-file')];
  const method = options.value('method') ?? (body.length + files.length > 0 ? 'POST' : 'GET');
  return { method, urls: options.operands, body, headers: options.values('header'), files };
}

function httpie({ words, stdin }: Call): HttpRequest {
  const options = readOptions(words, 'a A o p auth auth-type output print session timeout verify raw');
  const [first] = options.operands;
  const given = first && /^(GET|HEAD|OPTIONS|POST|PUT|PATCH|DELETE)$/i.test(first.text) ? first.text : undefined;
  const [url, ...items] = options.operands.slice(given ? 1 : 0);
  const headers = items.filter(({ text }) => /^[\w-]+:(?!=)/.test(text));
  const body = [...items.filter((item) => !headers.includes(item)), ...options.values('raw')];
  const piped = url && stdin.length > 0 ? [{ ...url, text: '-' }] : [];
  const sends = piped.length > 0 || body.some(({ text }) => !/^[\w-]+==/.test(text));
  const files = [...piped, ...attached(body, /^[\w-]*:?=?@([^;]+)/)];
  return { method: given ?? (sends ? 'POST' : 'GET'), urls: url ? [url] : [], body, headers, files };
}

function attached(body: Word[], syntax: RegExp): Word[] {
  return body.flatMap((word) => {
    const text = syntax.exec(word.text)?.[1];
    return text ? { ...word, text } : [];
  });
}
