import { userInfo } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { cloudLoginPaths } from '../../util/cloud-variables.js';
import type { Environment } from '../../util/environment.js';
import { isWithin } from '../../util/files.js';
import { attempt, inspect, realPath } from '../../util/inspect.js';
import type { SandboxPolicy, Mount } from './types.js';

const words = (text: string): string[] => text.trim().split(/\s+/);

const IN_HOME = [
  ...words(`
    .ssh .gnupg .netrc .git-credentials .git-credential-cache .cache/git/credential .password-store .1password .pki
    .aws .azure .kube .oci .boto .s3cfg .vault-token .terraformrc .terraform.d/credentials.tfrc.json .fly .wrangler
    .pulumi/credentials.json .databrickscfg .netlify .sentryclirc .snowflake .pgpass .my.cnf .mylogin.cnf .msmtprc
    .pypirc .gem/credentials .cargo/credentials .cargo/credentials.toml .composer/auth.json .m2/settings-security.xml
    .cache/huggingface/token .cache/huggingface/stored_tokens .claude .claude.json .claude.json.backup
    .anthropic .codex .gemini .docker .colima .lima .orbstack .rd .Xauthority .mozilla .thunderbird .env .secrets
    .bash_history .zsh_history .psql_history .mysql_history .python_history .node_repl_history
    .local/share/keyrings .local/share/kwalletd .local/share/fish/fish_history .local/share/com.vercel.cli
    Library/Keychains Library/Cookies Library/Containers/com.docker.docker`),
  'Library/Group Containers',
  'Library/Application Support/Google/Chrome',
  'Library/Application Support/Firefox',
];
const IN_CONFIG = words(`
  gh hub glab-cli git/credentials github-copilot gcloud doctl heroku netlify configstore .wrangler rclone op sops stripe
  anthropic temporalio containers/auth.json helm/registry pypoetry/auth.toml composer/auth.json
  google-chrome chromium BraveSoftware microsoft-edge Slack discord Code/User/globalStorage`);
const OF_SYSTEM = words('/etc/shadow /etc/gshadow /etc/ssl/private /etc/rancher /etc/kubernetes');
const SOCKET_FOLDERS = words('/run /var/run /var/snap /var/lib/lxd /var/lib/incus /mnt/wslg /mnt/wsl/docker-desktop');

const CREDENTIAL_VARIABLES = words('KUBECONFIG GNUPGHOME GH_CONFIG_DIR DOCKER_CONFIG CLOUDSDK_CONFIG XAUTHORITY NETRC');
const SOCKET_VARIABLES = words(`
  SSH_AUTH_SOCK GPG_AGENT_INFO DOCKER_HOST CONTAINER_HOST DBUS_SESSION_BUS_ADDRESS XDG_RUNTIME_DIR TMUX SCREENDIR NVIM
  VSCODE_IPC_HOOK_CLI VSCODE_GIT_IPC_HANDLE KITTY_LISTEN_ON WEZTERM_UNIX_SOCKET`);

/** What commands must not see, whether or not it exists yet. */
export function hiddenMounts(
  { env, passEnv, home, workspace, checkout }: SandboxPolicy,
  withheld: readonly string[],
): Mount[] {
  const homes = userHomes(env);
  const configs = configFolders(env);
  const named = (names: readonly string[]): string[] =>
    names
      .flatMap((name) => env[name]?.match(/(?<=^|[:=]|:\/\/)\/(?!\/)[^:,;]+/g) ?? [])
      .filter((path) => !isWithin(workspace, path));
  const known = new Map<string, string>();
  const hide = (role: Mount['role'], paths: string[]): Mount[] =>
    paths.filter((path) => isAbsolute(path)).map((path) => ({ path: realPath(path, known), access: 'hidden', role }));

  return [
    ...hide('credentials', [
      ...under(homes, IN_HOME),
      ...under(configs, IN_CONFIG),
      ...under([env.CARGO_HOME ?? ''], ['credentials', 'credentials.toml']),
      ...OF_SYSTEM,
      ...named([...CREDENTIAL_VARIABLES, 'CLAUDE_CONFIG_DIR']),
      ...named(cloudLoginPaths(env).filter((name) => !passEnv.includes(name))),
      ...named(withheld).filter((path) => inspect(realPath(path))?.isFile()),
    ]),
    ...hide('socket', [...(process.platform === 'linux' ? SOCKET_FOLDERS : []), ...named(SOCKET_VARIABLES)]),
    // Whatever still points there then fails, and does not judge the wrong files. Its env files are not masked, either.
    ...hide('checkout', [checkout ?? '']),
    ...hide('state', [
      home,
      env.GOAL_CONFIG ?? '',
      // The live demo has a state folder of its own, and the user's holds the keys of their other goals.
      env.GOAL_USERS_HOME ?? '',
      ...under([...configs, env.XDG_DATA_HOME ?? ''], ['goal']),
      ...under(homes, ['.local/share/goal', 'Library/Preferences/goal', 'Library/Application Support/goal']),
    ]),
  ];
}

/** HOME first. The account's own home holds credentials too, wherever HOME points. */
export function userHomes(env: Environment): string[] {
  // A container can run under an id that has no account.
  const accountHome = attempt(() => userInfo())?.homedir ?? '';
  return [...new Set([env.HOME ?? '', accountHome])].filter((folder) => isAbsolute(folder));
}

export function userHome(env: Environment): string {
  return userHomes(env)[0] ?? '/';
}

/** Wherever programs may look for the user's settings. */
export function configFolders(env: Environment): string[] {
  return [...under(userHomes(env), ['.config']), env.XDG_CONFIG_HOME ?? ''];
}

export function under(folders: readonly string[], names: readonly string[]): string[] {
  return folders.flatMap((folder) => names.map((name) => join(folder, name)));
}
