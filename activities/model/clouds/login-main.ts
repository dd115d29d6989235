// Signs in to a cloud and prints the result. The clouds' libraries read their process's variables and home, so this is a
// process of its own, which is given those of the goal's caller.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { CloudName } from '../../util/cloud-variables.js';
import type { Login, LoginResult } from './login.js';

const NETWORK_FAULT =
  /ECONN|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|E(HOST|NET)UNREACH|socket hang up|Max retries exceeded|Throttl|Rate exceeded/i;

const LOGINS: Record<CloudName, () => Promise<Login>> = {
  async bedrock() {
    const { fromIni, fromNodeProviderChain } = await import('@aws-sdk/credential-providers');
    const profile = process.env.AWS_PROFILE?.trim();
    // If a named profile fails, the whole chain would go on to the machine's own role, which may be another account's.
    const provider = profile ? fromIni({ profile }) : fromNodeProviderChain();
    const { accessKeyId, secretAccessKey, sessionToken, expiration } = await provider();
    return { keys: { accessKeyId, secretAccessKey, sessionToken }, expiresAt: expiration?.getTime() };
  },

  async vertex() {
    const { GoogleAuth } = await import('google-auth-library');
    const keyFilename = process.env.GOOGLE_APPLICATION_CREDENTIALS?.trim();
    // Without a project the library would search for one, as far as the metadata server. A token needs none.
    const auth = new GoogleAuth({
      keyFilename,
      projectId: 'unused',
      scopes: 'https://www.googleapis.com/auth/cloud-platform',
    });
    const client = await auth.getClient();
    const headers = Object.fromEntries(await client.getRequestHeaders());
    return { headers, expiresAt: client.credentials.expiry_date ?? undefined };
  },

  async foundry() {
    const args = [
      'account',
      'get-access-token',
      '--resource',
      'https://cognitiveservices.azure.com',
      '--output',
      'json',
    ];
    const { stdout } = await promisify(execFile)('az', args);
    const { accessToken, expires_on } = JSON.parse(stdout) as { accessToken: string; expires_on?: number };
    return { token: accessToken, expiresAt: expires_on && expires_on * 1000 };
  },
};

function failure(error: Error & { code?: unknown; status?: number; stderr?: string }): LoginResult {
  // The message of a parser's error quotes the text, which here is a credential.
  const why = error instanceof SyntaxError ? 'the credentials are not valid JSON' : error.stderr || error.message;
  return { why, isPassing: (error.status ?? 0) >= 500 || NETWORK_FAULT.test(`${String(error.code)} ${why}`) };
}

const result = await LOGINS[process.argv[2] as CloudName]().then((login) => ({ login }), failure);
// A library may have printed something, or left a timer running.
process.stdout.write(`\n${JSON.stringify(result)}`, () => process.exit());
