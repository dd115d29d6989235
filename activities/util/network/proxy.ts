import { BlockList, isIP } from 'node:net';
import { unescape } from 'node:querystring';
import type { Environment } from '../environment.js';
import { TRIES, Unreachable } from './unreachable.js';

export interface HttpProxy {
  /** The variable that names it. */
  variable: string;
  /** Its address without the login, so it may be shown. */
  origin: string;
  /** The value of the Proxy-Authorization header. */
  authorization?: string;
}

const FOR_HTTP = ['http_proxy', 'HTTP_PROXY'];
const FOR_HTTPS = ['https_proxy', 'HTTPS_PROXY', ...FOR_HTTP];
/** A proxy would take these for its own machine. */
const THIS_MACHINE = ['localhost', '127.0.0.0/8', '0.0.0.0', '::1'];

/** The proxy through which `url` is reached, if any. */
export function proxyFor(url: URL, env: Environment): HttpProxy | undefined {
  const variable = (url.protocol === 'https:' ? FOR_HTTPS : FOR_HTTP).find((name) => env[name]?.trim());
  if (!variable) return undefined;
  const direct = [...THIS_MACHINE, ...(env.no_proxy || env.NO_PROXY || '').toLowerCase().split(/[\s,]+/)];
  if (direct.some((entry) => covers(entry, url))) return undefined;

  const address = URL.parse(withProxyScheme(variable, env[variable] ?? ''));
  // A bare / or # in the password moves the @ out of the login, and a part of the password into the host's place.
  if (!address || !/^https?:$/.test(address.protocol) || /@/.test(address.pathname + address.search + address.hash)) {
    throw new Unreachable(
      `${variable} is not the address of an HTTP proxy`,
      'Write it as http://USER:PASSWORD@HOST:PORT, with any login percent-encoded',
      TRIES.misconfigured,
    );
  }
  const { origin, username, password } = address;
  const login = Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64');
  return { variable, origin, ...((username || password) && { authorization: `Basic ${login}` }) };
}

/** A proxy variable may leave out its `http://`. The value of any other variable is returned as it is. */
export function withProxyScheme(name: string, value: string): string {
  return /^(https?|all)_proxy$/i.test(name) && !value.includes('://') ? `http://${value.trim()}` : value;
}

/** An entry of NO_PROXY is `*`, a domain, an address or a range of addresses. A domain or address may have a port. */
function covers(entry: string, url: URL): boolean {
  if (entry === '*') return true;
  const [, name = entry, port] = (!isIP(entry) && /^(.+):(\d+)$/.exec(entry)) || [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  const host = bare(url.hostname);
  const [pattern = '', bits] = bare(name).split('/');
  if (!isIP(host)) return pattern !== '' && (host === pattern || host.endsWith(`.${pattern}`));

  const [family, allBits] = isIP(host) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const prefix = bits === undefined ? allBits : Number(/^\d+$/.exec(bits)?.[0]);
  if (isIP(pattern) !== isIP(host) || !(prefix <= allBits)) return false;
  const range = new BlockList();
  range.addSubnet(pattern, prefix, family);
  return range.check(host, family);
}

function bare(host: string): string {
  return host.replace(/^\*?\.|\.$|[[\]]/g, '');
}
