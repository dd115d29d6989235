import { join } from 'node:path';
import { layoutOf } from '../../../../activities/sandbox/shell/layout.js';
import { seatbeltProfile } from '../../../../activities/sandbox/shell/seatbelt.js';
import { scene } from './scene.js';

test('of the worktrees, the profile leaves only the workspace writable', () => {
  const { policy, host, root, workspace } = scene();
  host('git init -q; git commit -q --allow-empty -m first; git worktree add -q ../tree');
  const linked = policy({ workspace: join(root, 'tree') });
  const all = join(workspace, '.git/worktrees');
  expect(seatbeltProfile(linked, layoutOf(linked), '/pipes')).toContain(
    `(deny file-write* (require-all (subpath "${all}") (require-not (subpath "${all}/tree"))`,
  );
});

// Only the profile's text can be checked away from macOS.
test('the profile carries the policy', () => {
  const { policy, host, user, workspace } = scene();
  host('git init -q');
  const layout = layoutOf(policy());
  const profile = seatbeltProfile(policy(), layout, '/pipes');
  const rulesOn = (path) => profile.split(/\n(?=\()/).filter((rule) => rule.includes(`"${path}"`));
  expect(rulesOn(workspace)).toContainEqual(expect.stringMatching(/^\(allow file-write\*/));
  expect(rulesOn(join(workspace, '.git/commondir'))).toContainEqual(expect.stringMatching(/^\(deny file-write\*/));
  expect(rulesOn(join(user, '.ssh'))).toContainEqual(expect.stringMatching(/^\(deny file-read\*/));
  expect(profile).toContain('(allow network*)');
  expect(seatbeltProfile(policy({ network: false }), layout, '/pipes')).not.toContain('(allow network*)');
  expect(profile).toContain('(allow mach-lookup (global-name "com.apple.trustd.agent"))');
  expect(seatbeltProfile(policy({ network: false }), layout, '/pipes')).not.toContain('trustd');
});
