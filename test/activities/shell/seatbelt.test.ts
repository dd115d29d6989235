import { join } from 'node:path';
import { layoutOf } from '../../../activities/shell/layout.js';
import { seatbeltProfile, settingsVariables } from '../../../activities/shell/seatbelt.js';
import { scene } from './scene.js';

// Only the profile's text can be checked away from macOS.
test('the profile carries the bounds', () => {
  const { bounds, host, user, workspace } = scene();
  host('git init -q');
  const layout = layoutOf(bounds());
  const profile = seatbeltProfile(bounds(), layout, '/pipes');
  const rulesOn = (path) => profile.split(/\n(?=\()/).filter((rule) => rule.includes(`"${path}"`));
  expect(rulesOn(workspace)).toContainEqual(expect.stringMatching(/^\(allow file-write\*/));
  expect(rulesOn(join(workspace, '.git/commondir'))).toContainEqual(expect.stringMatching(/^\(deny file-write\*/));
  expect(rulesOn(join(user, '.ssh'))).toContainEqual(expect.stringMatching(/^\(deny file-read\*/));
  expect(profile).toContain('(allow network*)');
  expect(seatbeltProfile(bounds({ network: false }), layout, '/pipes')).not.toContain('(allow network*)');
  expect(settingsVariables(bounds(), layout)).toEqual({ GIT_CONFIG_GLOBAL: expect.stringContaining('/settings/') });
});
