import { apiWrite } from '../effects/github.js';
import { HTTP_CLIENTS, writeTo } from '../effects/http.js';
import type { Category } from './rule.js';

export const repository: Category = {
  name: 'Repository changes',
  rules: [
    {
      reason: "Change a repository's visibility",
      commands: ['gh|glab repo edit|update'],
      with: /--visibility/,
      pauses: ['gh repo edit --visibility public', 'gh repo edit acme/app --visibility=private'],
      passes: ['gh repo view --json visibility'],
    },
    {
      reason: 'Delete a repository',
      commands: ['gh|glab|tea repo|project delete', 'hub delete'],
      pauses: ['gh repo delete acme/app --yes', 'glab repo delete acme/app'],
      passes: ['gh repo list'],
    },
    {
      reason: 'Archive, rename or reconfigure a repository',
      commands: ['gh repo archive|unarchive|rename|edit', 'glab repo transfer|update|mirror'],
      pauses: ['gh repo archive acme/app -y', 'gh repo rename new', 'gh repo edit --default-branch dev'],
      passes: ['gh repo set-default acme/app'],
    },
    {
      reason: 'Change secrets, keys or settings on GitHub or GitLab',
      commands: [
        'gh|glab secret|variable|ssh-key|gpg-key|deploy-key set|add|update|delete|remove',
        'gh repo deploy-key|autolink add|create|delete',
      ],
      pauses: ['gh secret set TOKEN', 'gh repo deploy-key add key.pub'],
      passes: ['gh secret list'],
    },
    {
      reason: 'Delete or change something on GitHub or GitLab',
      commands: [
        'gh|glab issue|mr|gist|run|ci|cache|label|codespace delete',
        'gh|glab label create|edit|clone',
        'gh project create|edit|close|item-add|item-create|item-edit|item-delete',
      ],
      pauses: ['gh issue delete 4', 'gh run delete 9'],
      passes: ['gh label list'],
    },
    {
      reason: 'Change something through the API of GitHub, GitLab or Bitbucket',
      commands: ['gh|glab api'],
      assess: apiWrite(/^\w+ (?!\S*\/(comments|reviews|notes)\b|\/?markdown)/),
      pauses: [
        'gh api -X DELETE repos/acme/app',
        'gh api --method=PATCH repos/acme/app -F private=false',
        'gh api repos/acme/app/releases -f tag_name=v1',
        "gh api graphql -f query='mutation { x }'",
      ],
      passes: [
        'gh api repos/acme/app',
        'gh api -X GET search/issues -f q=bug',
        "gh api graphql -f query='{ viewer { login } }'",
      ],
    },
    {
      reason: 'Change something through the API of GitHub, GitLab or Bitbucket',
      commands: [HTTP_CLIENTS],
      unless: /^(?!.*mutation).*\/graphql\b/s,
      assess: writeTo(
        /((api|uploads)\.github\.com|gitlab[\w.-]*\/api|api\.bitbucket\.org)\/(?!.*\/(comments|reviews|notes)\b)/,
      ),
      pauses: [
        'curl -X DELETE https://api.github.com/repos/acme/app',
        `curl -XPATCH -d '{"private":false}' https://api.github.com/repos/acme/app`,
      ],
      passes: [
        'curl https://api.github.com/repos/acme/app',
        `curl https://api.github.com/graphql -d '{"query":"{ viewer { id } }"}'`,
      ],
    },
  ],
};
