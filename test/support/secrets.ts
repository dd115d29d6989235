// Made-up secrets. They are put together here, so that no scanner takes the tests for a leak.
import { generateKeyPairSync } from 'node:crypto';
import { deflateSync } from 'node:zlib';

export const LIVE_KEY = ['sk', 'live', '4eC39HqLyjWDarjtT1zdp7dc'].join('_');
export const TEST_KEY = ['sk', 'test', '9bQ27XpMwkVEcsfuR5yhn3ga'].join('_');
export const GITHUB_TOKEN = ['ghp', 'k3Jd92Lm0PqX7vB1nR5tY8wZ4cF6hG2sA9eU'].join('_');

export function newPrivateKey(): { pem: string; lines: string[] } {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const pem = String(privateKey.export({ type: 'pkcs8', format: 'pem' })).trim();
  return { pem, lines: pem.split('\n').slice(1, -1) };
}

/** As direnv packs its diff. */
export function direnvDiff(variables: Record<string, string>): string {
  return deflateSync(JSON.stringify({ p: {}, n: variables })).toString('base64url');
}
