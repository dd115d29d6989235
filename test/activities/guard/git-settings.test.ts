import { setTimeout } from 'node:timers/promises';
import { createWorkspace } from './workspace.js';

let shop;
beforeEach(async () => {
  shop = await createWorkspace();
});
afterEach(() => shop.remove());

test.each([
  ['a linked hook', 'touch hook; mkdir -p .git/hooks; ln -s ../../hook .git/hooks/pre-push', 'echo : > hook'],
  ['a linked hooks folder', 'mkdir hooks; rm -rf .git/hooks; ln -s ../hooks .git/hooks', 'touch hooks/pre-push'],
  ['included config', 'touch team; git config include.path ../team', 'git config -f team user.name other'],
  ['a submodule', ':', 'git init -q sub; git -C sub commit -qm one --allow-empty; git add sub'],
])('an allowed fetch pauses once the goal has written %s', async (_, byUser, byGoal) => {
  shop.sh(byUser);
  await setTimeout(25);
  const goal = { allow: ['@github-read'], startedAt: Date.now() };
  await setTimeout(25);
  expect(await shop.clear('git fetch origin', goal)).toMatchObject({ decision: 'allow', outside: true });

  shop.sh(byGoal);
  expect(await shop.clear('git fetch origin', goal)).toMatchObject({ decision: 'pause', category: 'Sandbox' });
});

test('an allowed fetch pauses in a workspace whose repository the goal made', async () => {
  shop.sh('rm -rf .git; git init -q');
  const goal = { allow: ['@github-read'], existedAtStart: async () => false };
  expect(await shop.clear('git fetch origin', goal)).toMatchObject({ decision: 'pause', category: 'Sandbox' });
});

test('an allowed fetch pauses in a repository in the private /tmp', async () => {
  shop.sh('git init -q ../private-tmp/clone');
  const goal = { allow: ['@github-read'], cwd: '/tmp/clone' };
  expect(await shop.clear('git fetch origin', goal)).toMatchObject({ decision: 'pause', category: 'Sandbox' });
});

test.each([
  ['by its path', 'git init -q --bare ../cache.git', 'git push ../cache.git main'],
  [
    'by a file in .git/remotes',
    'mkdir .git/remotes; echo "URL: ../cache.git" > .git/remotes/cache',
    'git push cache main',
  ],
])('an allowed push pauses if it goes to a repository that the goal set up, %s', async (_, byGoal, command) => {
  shop.sh(byGoal);
  expect(await shop.clear(command, { allow: ['git push *'] })).toMatchObject({
    decision: 'pause',
    category: 'Sandbox',
  });
});

test("a remote that the goal added does not get the user's credentials by way of the allow list", async () => {
  await setTimeout(25);
  const goal = { allow: ['git push *', '@github-read'], startedAt: Date.now() };
  const note = `# goal added the remote fork at ${new Date().toISOString()}`;
  shop.sh(`git remote add fork https://git.example/fork; echo '${note}' >> .git/config`);
  expect(await shop.clear('git push fork main', goal)).toMatchObject({ decision: 'pause', category: 'Sandbox' });
  expect(await shop.clear('git fetch fork', goal)).toMatchObject({ decision: 'allow', outside: false });
  expect(await shop.clear('git push', goal)).toMatchObject({ decision: 'allow', outside: true });

  shop.sh('git config branch.main.remote fork');
  expect(await shop.clear('git push', goal)).toMatchObject({ decision: 'pause', category: 'Sandbox' });
  expect(await shop.clear('git push -u origin main', goal)).toMatchObject({ decision: 'allow', outside: true });
  expect(await shop.clear('git push', { ...goal, startedAt: Date.now() + 1 })).toMatchObject({ decision: 'allow' });
});

test('a submodule that the goal initialised holds up only a push from inside it', async () => {
  await setTimeout(25);
  const goal = { allow: ['git push *'], startedAt: Date.now() };
  shop.sh('git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q "$PWD/../lib" lib');
  expect(await shop.clear('git push origin main', goal)).toMatchObject({ decision: 'allow', outside: true });
  expect(await shop.clear('cd lib && git push origin main', goal)).toMatchObject({ decision: 'pause' });
});
