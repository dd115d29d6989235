import type { Environment } from '../environment.js';
import { extraCertificates } from './certificates.js';

/**
 * How often to try a connection that has never worked. A network or a local server may still be coming up, which gets
 * over a minute. Waiting does not correct a setting, and each try of a silent server takes minutes.
 */
export const TRIES = { down: 8, misconfigured: 2, silent: 2 };

/** A connection failed. Neither the message nor the fix holds a proxy's login. */
export class Unreachable extends Error {
  constructor(
    message: string,
    readonly fix: string,
    readonly tries: number,
  ) {
    super(message);
  }
}

type Cause = Error & { code?: unknown };

/** Explains why `fetch` failed. */
export function unreachable(
  error: unknown,
  url: URL,
  proxy: { variable: string; origin: string } | undefined,
  env: Environment,
): Unreachable {
  const causes = causesOf(error);
  const code = causes.map((cause) => cause.code).findLast((each) => typeof each === 'string') ?? '';
  const said = causes.findLast(({ message }) => message)?.message.trim() ?? '';
  const peer = proxy ? `the proxy ${proxy.origin}` : url.host;
  const checkAddress = proxy
    ? `Check ${proxy.variable}, or add ${url.hostname} to NO_PROXY`
    : 'Check the address and the network; behind a proxy, set HTTPS_PROXY';

  const status = proxy && /\bProxy .*\((\d{3})\)/.exec(said)?.[1];
  if (proxy && status === '407') {
    const fix = `Put a working login in ${proxy.variable}, as http://USER:PASSWORD@HOST:PORT`;
    return new Unreachable(`${peer} wants a login that it accepts: 407`, fix, TRIES.misconfigured);
  }
  if (status) {
    const fix = `Have the proxy allow ${url.host}, or add ${url.hostname} to NO_PROXY`;
    const tries = Number(status) < 500 ? TRIES.misconfigured : TRIES.down;
    return new Unreachable(`${peer} did not connect to ${url.host}: ${status}`, fix, tries);
  }
  if (/CERT|SIGNATURE|^INVALID_(CA|PURPOSE)/.test(code)) {
    const whose = proxy?.origin.startsWith('https:') ? `${url.host} or of ${peer}` : url.host;
    const cause = `the certificate of ${whose} is not trusted: ${code}`;
    return new Unreachable(cause, certificateFix(code, env), TRIES.misconfigured);
  }
  if (code.startsWith('ERR_SSL_')) {
    const fix = `Check whether ${proxy ? `${proxy.variable} and ` : ''}the address should begin with http:// or https://`;
    return new Unreachable(`TLS could not be agreed with ${peer}: ${code}`, fix, TRIES.misconfigured);
  }
  if (/^(ENOTFOUND|EAI_)/.test(code))
    return new Unreachable(`DNS cannot find ${peer}: ${code}`, checkAddress, TRIES.down);
  if (code === 'ECONNREFUSED') {
    const fix = proxy ? checkAddress : 'Start the server, or correct its address; behind a proxy, set HTTPS_PROXY';
    return new Unreachable(`${peer} refused the connection: ${code}`, fix, TRIES.down);
  }
  // The code is left out, since the SDK replaces any error that mentions a timeout with one of its own.
  if (/TIMED?OUT/.test(code)) {
    const tries = code === 'UND_ERR_HEADERS_TIMEOUT' ? TRIES.silent : TRIES.down;
    return new Unreachable(`${peer} did not answer`, checkAddress, tries);
  }
  return new Unreachable(`${peer} could not be reached: ${said || code}`, checkAddress, TRIES.down);
}

/** An error, then its cause, and so on. */
export function causesOf(error: unknown): Cause[] {
  const causes: Cause[] = [];
  for (let next = error as Cause | undefined; next && !causes.includes(next); next = next.cause as Cause | undefined) {
    causes.push(next);
  }
  return causes;
}

function certificateFix(code: string, env: Environment): string {
  if (code.includes('ALTNAME')) return 'Use the host name that the certificate was issued for';
  if (/EXPIRED|NOT_YET/.test(code)) return "Check this machine's clock, or have the certificate renewed";
  const fix = 'Set NODE_EXTRA_CA_CERTS to a PEM file with the certificate of the authority that signed it';
  if (!env.NODE_EXTRA_CA_CERTS) return fix;
  return `${fix} (${env.NODE_EXTRA_CA_CERTS} ${extraCertificates(env) ? 'lacks it' : 'is missing, or is not PEM'})`;
}
