import { isWithin } from '../../util/files.js';
import type { Call } from '../reading/call.js';
import { CommandIndex } from '../rules/match.js';
import type { GuardContext } from '../types.js';

/** Clients of clouds, clusters and hosting services. What they change is live. */
const SERVICES = [
  'aws|gcloud|gsutil|bq|az|azcopy|doctl|hcloud|linode-cli|oci|s3cmd|mc|rclone|eksctl|vault|consul|nomad',
  'kubectl|oc|helm|helmfile|argocd|flux|terraform|tofu|terragrunt|pulumi|cdk|cdktf|sam|serverless|sls|sst|eb',
  'vercel|netlify|fly|flyctl|heroku|firebase|wrangler|railway|supabase|surge|amplify|kamal|pscale|neonctl|turso',
];
const MANAGING = new CommandIndex([{ commands: SERVICES }]);

/** Commands that sign in as the user, or reach a socket or a part of the system that the sandbox keeps from them. */
const SIGNING_IN = new CommandIndex([
  {
    commands: [
      ...SERVICES,
      'git push|fetch|pull|clone|ls-remote|send-email|lfs|subtree|svn',
      'gh|glab|hub|tea|hg|svn|jj|ssh|scp|sftp|docker|podman|docker-compose|buildah|skopeo|crane|oras',
      'ansible|ansible-playbook|cap|eas|fastlane|stripe|twilio|slack|jira|vsce|ovsx|gh-pages|huggingface-cli|hf',
      'npm|pnpm|yarn|bun|lerna|changeset|cargo|poetry|uv|flit|hatch|pdm|maturin|deno|jsr publish|unpublish|yank',
      'npm|pnpm|yarn|cargo|gem deprecate|dist-tag|owner|access|whoami|npm|push|yank',
      'twine|semantic-release|release-it|np|goreleaser',
      'mail|mailx|sendmail|mutt|neomutt|msmtp|s-nail|crontab|systemctl|launchctl',
    ],
  },
]);

export function needsCredentials(call: Call): boolean {
  return SIGNING_IN.find(call).length > 0;
}

export function managesService(call: Call): boolean {
  return MANAGING.find(call).length > 0;
}

const SECRET_NAME = /TOKEN|SECRET|PASS|KEY|CREDENTIAL|AUTH|WEBHOOK|(DATABASE|DB|REDIS|MONGO\w*)_UR[LI]|DSN/;

/** The secret variables that a text takes from the environment. */
export function secretVariables(text: string): string[] {
  return [...text.matchAll(/\$\{?([A-Z]\w{0,80})/g)].flatMap(([, name = '']) => (SECRET_NAME.test(name) ? name : []));
}

/** Whether the call names a secret variable or a file in the user's home, neither of which the sandbox would give it. */
export function usesSecrets({ words }: Call, { userHome, workspace }: GuardContext): boolean {
  return words.some(({ text, known }) =>
    known ? isWithin(userHome, text) && !isWithin(workspace, text) : secretVariables(text).length > 0,
  );
}
