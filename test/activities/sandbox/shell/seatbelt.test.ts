import { join } from 'node:path';
import { layoutOf } from '../../../../activities/sandbox/shell/layout.js';
import { seatbeltProfile, settingsVariables } from '../../../../activities/sandbox/shell/seatbelt.js';
import { scene } from './scene.js';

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
  expect(settingsVariables(policy(), layout)).toEqual({ GIT_CONFIG_GLOBAL: expect.stringContaining('/settings/') });
});
