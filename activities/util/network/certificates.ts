import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Environment } from '../environment.js';
import { attempt } from '../inspect.js';

/** The certificates that NODE_EXTRA_CA_CERTS names. A file that cannot be read gives none, as it does in Node. */
export function extraCertificates({ NODE_EXTRA_CA_CERTS, PWD = '' }: Environment): string {
  if (!NODE_EXTRA_CA_CERTS) return '';
  const path = resolve(PWD, NODE_EXTRA_CA_CERTS);
  const text = attempt(() => (statSync(path).isFile() ? readFileSync(path, 'utf8') : ''));
  return text?.includes('CERTIFICATE-----') ? text : '';
}
