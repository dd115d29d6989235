import type { Environment } from '../../activities/util/environment.js';
import { trustedPath } from '../../activities/util/programs.js';
import { ensureTemporal, type StackOptions } from './binaries.js';
import { thisBuild } from './build.js';
import { clusterSettings } from './cluster-settings.js';
import type { Plan } from './plan.js';
import { temporalTarget } from './target.js';

// The variables that the stack inherits. An allow list is the only way to keep every secret out; each goal brings its
// own.
const KEPT = [
  /^(HOME|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG|LC_[A-Z]+|XDG_[A-Z]+_(HOME|DIR)|GOAL_LOG_LEVEL)$/,
  /^(https?|all|no|grpc|no_grpc)_proxy$/i,
  /^(NODE_EXTRA_CA_CERTS|NODE_USE_(SYSTEM_CA|ENV_PROXY)|SSL_CERT_(FILE|DIR)|GRPC_DEFAULT_SSL_ROOTS_FILE_PATH)$/,
];

/** The stack that this shell calls for. Installs Temporal if that is needed, and throws if the cluster is not there. */
export async function makePlan(home: string, options: StackOptions): Promise<Plan> {
  const { local } = await temporalTarget(home, options.env);
  return {
    build: thisBuild(),
    env: stackEnvironment(home, options),
    temporal: local ? await ensureTemporal(home, options) : undefined,
    foreground: false,
  };
}

export function stackEnvironment(home: string, { env, workspace }: StackOptions): Environment {
  const kept = Object.entries(env).filter(([name]) => KEPT.some((pattern) => pattern.test(name)));
  return {
    ...Object.fromEntries(kept),
    ...clusterSettings(home, env),
    PATH: trustedPath(env.PATH, workspace),
    GOAL_HOME: home,
  };
}
