import { execa } from 'execa';
import type { Environment } from '../../util/environment.js';
import { builtPath } from '../../util/install.js';
import { trustedPath } from '../../util/programs.js';
import type { CloudName } from '../../util/cloud-variables.js';
import { loginInWorkspace } from './login-files.js';

export interface AwsKeys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

/** Bedrock's has keys, Vertex's headers and Foundry's a token. It is kept only in memory. */
export interface Login {
  keys?: AwsKeys;
  headers?: Record<string, string>;
  token?: string;
  expiresAt?: number;
}

export type LoginResult = { login: Login } | { why: string; isPassing: boolean };

const TIMEOUT_MS = 60_000;

/** Gets credentials from the profiles and logins that these variables lead to. */
export async function signIn(
  cloud: CloudName,
  env: Environment,
  workspace: string,
  signal: AbortSignal,
): Promise<LoginResult> {
  const exposed = loginInWorkspace(env, workspace);
  if (exposed) return { why: exposed, isPassing: false };
  const main = builtPath('activities/model/clouds/login-main.js');
  const { stdout, exitCode, timedOut } = await execa(process.execPath, [main, cloud], {
    // This runs outside the sandbox, so it must load no code and start no program from the workspace.
    env: { ...env, NODE_OPTIONS: undefined, PATH: trustedPath(env.PATH, workspace) },
    extendEnv: false,
    cwd: '/',
    stdin: 'ignore',
    stderr: 'ignore',
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
    cancelSignal: signal,
    reject: false,
  });
  if (exitCode === 0) return JSON.parse(stdout.slice(stdout.lastIndexOf('\n'))) as LoginResult;
  if (timedOut) return { why: 'it took more than a minute, and may be waiting for a person', isPassing: false };
  return { why: 'it was cut short', isPassing: exitCode === undefined };
}
