import { createWorkspace } from './workspace.js';

let shop;
beforeEach(async () => {
  shop = await createWorkspace();
});
afterEach(() => shop.remove());

/** The commands that do not get the decision under which they are listed. */
async function misjudged(wanted) {
  const wrong = [];
  for (const decision in wanted) {
    for (const command of wanted[decision]) if ((await shop.clear(command)).decision !== decision) wrong.push(command);
  }
  return wrong;
}

/** The user's first changes are committed, so that nothing in the tree is theirs alone. */
const settle = () => shop.asUser('git add src notes.txt; git commit -qm settled; git push -q');

test('files that the user makes or changes during the goal are theirs', async () => {
  await settle();
  shop.sh('mkdir goal edited; touch goal/a edited/a data/goal.csv');
  await shop.asUser(
    'mkdir later; touch later/a data/later.csv; echo mine | tee -a edited/a src/app.ts',
    'edited/a',
    'src/app.ts',
  );
  const pause = [
    'rm -r later',
    'rm -r edited',
    'rm data/later.csv',
    'git clean -fd',
    'git reset --hard',
    'git restore .',
  ];
  expect(await misjudged({ pause, allow: ['rm -r goal', 'rm data/goal.csv', 'git clean -fd goal'] })).toEqual([]);
  shop.sh('echo goal | tee -a edited/a src/app.ts');
  expect(await misjudged({ pause })).toEqual([]);
});

test("a user's file stays theirs when the goal stages, stashes or commits it", async () => {
  await settle();
  await shop.asUser('echo mine > mine.txt', 'mine.txt');
  expect(
    await misjudged({
      pause: [
        'git add . && git reset --hard',
        'git add -f data && git reset --hard',
        'git stash -a && git stash drop',
        'git add -A && git stash && git stash drop',
        'git switch -c wip && git add -A && git commit -m wip && git switch main && git branch -D wip',
      ],
      allow: [
        'git add made-by-goal && git reset --hard',
        'git switch -c wip && git add -A && git commit -m wip && git switch main && git merge wip && git branch -D wip',
      ],
    }),
  ).toEqual([]);
  shop.sh('git add mine.txt');
  expect(await misjudged({ pause: ['git reset --hard', 'git rm -f mine.txt'] })).toEqual([]);
  shop.sh('git reset -q; git stash -qu');
  expect(await misjudged({ pause: ['git stash drop'] })).toEqual([]);
  shop.sh('git stash pop -q; git add mine.txt; git commit -qm goal');
  expect(await misjudged({ pause: ['git reset --hard HEAD~1'], allow: ['git reset HEAD~1'] })).toEqual([]);
});

test('commits, stashes and tags belong to whoever made them, within one second too', async () => {
  await settle();
  const work = (name) => `git switch -qc ${name}; echo ${name} > src/app.ts; git commit -qam ${name}; git switch -q main
    git tag ${name}-tag; echo ${name} > src/app.ts; git stash -q`;
  await shop.asUser(work('user'));
  shop.sh(work('goal'));
  expect(
    await misjudged({
      pause: [
        'git branch -D user',
        'git branch -f user',
        'git stash drop 1',
        'git stash drop; git stash drop',
        'git tag -d user-tag',
      ],
      allow: ['git branch -D goal', 'git branch -f goal', 'git stash drop', 'git tag -d goal-tag'],
    }),
  ).toEqual([]);
  shop.sh('git gc -q');
  expect(await misjudged({ pause: ['git branch -D user', 'git stash drop 1', 'git tag -d user-tag'] })).toEqual([]);
});

test('a stash that the line makes is dropped first, if there is anything to stash', async () => {
  await settle();
  expect(await misjudged({ pause: ['git stash && git stash drop'] })).toEqual([]);
  shop.sh('echo goal > src/app.ts');
  expect(await misjudged({ pause: ['git stash && git stash clear'], allow: ['git stash && git stash drop'] })).toEqual(
    [],
  );
});

test("the goal's stash of the user's changes may go once they are back", async () => {
  shop.sh('git stash -q');
  expect(await misjudged({ pause: ['git stash drop'] })).toEqual([]);
  shop.sh('git stash apply -q');
  expect(await misjudged({ allow: ['git stash drop'] })).toEqual([]);
});

test('refs are followed along the line', async () => {
  await settle();
  expect(
    await misjudged({
      pause: [
        'git checkout unmerged && git reset --hard main',
        'git checkout unmerged && git checkout - && git branch -D unmerged',
        'git branch copy unmerged; git branch -D unmerged; git branch -D copy',
        'git branch -M unmerged renamed && git branch -D renamed',
      ],
      allow: [
        'git branch backup unmerged && git branch -f unmerged main',
        'git merge unmerged && git branch -D unmerged',
        'git checkout unmerged && git commit -m x && git reset --hard HEAD~1',
      ],
    }),
  ).toEqual([]);
});

test("a plain reset passes only while the user's commits stay in the files", async () => {
  await settle();
  await shop.asUser('for n in 1 2; do echo $n > src/app.ts; git commit -qam $n; done');
  expect(
    await misjudged({
      pause: ['git reset HEAD~2', 'git reset HEAD~1 && git checkout .', 'git reset --keep HEAD~1'],
      allow: ['git reset HEAD~1', 'git reset --soft HEAD^', 'git tag keep && git reset HEAD~2'],
    }),
  ).toEqual([]);
  shop.sh('echo goal > src/app.ts');
  expect(await misjudged({ pause: ['git reset HEAD~1'] })).toEqual([]);
});

test("a commit of the user's stays theirs when the goal rewrites it", async () => {
  await settle();
  await shop.asUser('git switch -qc old; git commit -qm old --allow-empty --date="1 hour ago"; git switch -q main');
  shop.sh('git cherry-pick --allow-empty old; git commit -q --amend --allow-empty -m copy');
  expect(await misjudged({ allow: ['git reset --hard HEAD~1'] })).toEqual([]);
  shop.sh('git branch -qD old');
  expect(await misjudged({ pause: ['git reset --hard HEAD~1'] })).toEqual([]);
});

test("leaving a detached head loses the user's commits on it", async () => {
  await shop.asUser('git switch -q --detach; git commit -qm loose --allow-empty');
  expect(
    await misjudged({ pause: ['git switch main'], allow: ['git switch -c saved', 'git checkout src/app.ts'] }),
  ).toEqual([]);
});

test('a checkout replaces untracked files that the other commit has', async () => {
  await settle();
  shop.sh(
    'git switch -qc other; touch later.txt data/later.csv; git add -f later.txt data/later.csv; git commit -qm x; git switch -q main',
  );
  expect(await misjudged({ allow: ['git reset --hard other', 'git checkout other'] })).toEqual([]);
  await shop.asUser('echo mine > later.txt');
  expect(
    await misjudged({
      pause: ['git reset --hard other', 'git checkout -f other', 'git checkout other -- later.txt'],
      allow: ['git checkout other'],
    }),
  ).toEqual([]);
  await shop.asUser('rm later.txt; echo mine > data/later.csv');
  expect(await misjudged({ pause: ['git checkout other'] })).toEqual([]);
});

test.each(['merge', 'rebase', 'cherry-pick'])("only the goal's own %s may be given up", async (verb) => {
  await settle();
  shop.sh(`git switch -qc side; echo a > src/app.ts; git commit -qam a; git switch -q main
    echo b > src/app.ts; git commit -qam b; git ${verb} side || true`);
  expect(await misjudged({ allow: [`git ${verb} --abort`] })).toEqual([]);
  await shop.asUser('echo resolved > src/app.ts');
  expect(await misjudged({ pause: [`git ${verb} --abort`] })).toEqual([]);
  await shop.asUser(`git add src; git ${verb} --abort; git ${verb} side || true`);
  expect(await shop.clear(`git ${verb} --abort`)).toMatchObject({
    scope: expect.stringContaining(`the ${verb} that you began`),
  });
});

test('submodules are looked into', async () => {
  shop.sh('git -c protocol.file.allow=always submodule -q add -b main "$PWD/../remote.git" sub');
  const commands = [
    'git submodule deinit -f sub',
    'git submodule update --force',
    'git submodule foreach git reset --hard',
  ];
  expect(await misjudged({ allow: commands })).toEqual([]);
  await shop.asUser('echo mine > sub/src/app.ts');
  expect(await misjudged({ pause: commands, allow: ['git submodule update', 'git submodule deinit -f src'] })).toEqual(
    [],
  );
});
