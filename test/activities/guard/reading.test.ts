import { createWorkspace } from './workspace.js';

let shop;
beforeAll(async () => {
  shop = await createWorkspace();
});
afterAll(() => shop.remove());

test.each([
  'npm test && git push',
  'false || { git push; }',
  '(git push) &',
  'time git push | tee log',
  'if true; then :; else git push; fi',
  'while true; do git push; done',
  'for verb in status push; do git $verb; done',
  'echo "$(git push)"',
  'echo `git push`',
  'cat <(git push)',
  'x=$(git push)',
  'echo ${x:-$(git push)}',
  '[[ -n $(git push) ]]',
  'echo $(( $(git push) + 1 ))',
  'cat <<EOF\n$(git push)\nEOF',
  'f() { git "$1"; }; f push',
  "trap 'git push' EXIT",
  'sudo -u me env A=1 timeout -s KILL 5 nice -n 3 nohup /usr/bin/git push',
  "su me -c 'git push'",
  "flock /tmp/lock -c 'git push'",
  "watch -n 5 'git push'",
  'echo origin | xargs -n 1 git push',
  "echo a | xargs -I{} sh -c 'git push {}'",
  "parallel 'git push {}' ::: a b",
  'find . -name .git -execdir git push \\;',
  'npx -y npm@10 publish',
  'yarn vercel --prod',
  'mise exec -- git push',
  'mise exec node@20 go@1 -- git push',
  'doppler run -p shop -c prod -- git push',
  'doppler run git push -- origin',
  'nix develop .#ci -c git push',
  'nix-shell -p git --run "git push"',
  'npx concurrently -n a,b "npm test" npm:push',
  'run-s test push',
  'python -u -W ignore -m twine upload dist/a.whl',
  'fd -H .git -x git push',
  'bash -lc "sh -c \'git push\'"',
  'bash -euo pipefail -c "git push"',
  'eval "git push"',
  'echo "git push" | bash',
  'echo Z2l0IHB1c2g= | base64 -d | sh',
  'bash <<EOF\ngit push\nEOF',
  'g\\it "pu"sh',
  "$'\\x67it' push",
  '{git,push}',
  'c="git push"; $c',
  'c=(git push); "${c[@]}"',
  '$(which git) push',
  '$GIT push',
  'git -c alias.p=push p',
  'git submodule foreach git push',
  "cat > new.sh <<'EOF'\ngit push\nEOF\nchmod +x new.sh && ./new.sh",
  'echo "git push" >> task.sh; sh task.sh',
  'printf "git push\\n" | tee a.sh; . a.sh',
  './task.sh deploy',
  'npm run push',
  'cd src && pnpm ship',
  'npm run release',
  'npm run wipe -- src',
  'make ship',
  "ssh -p 22 web 'rm -rf /srv/app'",
  'kubectl exec db -- psql -c "DROP TABLE t"',
  'git push\necho "unclosed',
])('sees into %j', async (command) => {
  expect(await shop.clear(command)).toMatchObject({ decision: 'pause' });
});

test.each([
  '',
  '# git push',
  'echo git push',
  'git commit -m "then git push; rm -rf src"',
  "grep -rn 'rm -rf' . | head",
  "cat > new.sh <<'EOF'\ngit push $(git push)\nEOF",
  'unused() { git push; }',
  'again() { again; }; again',
  'command -v shutdown',
  'bash -n task.sh deploy',
  './task.sh test',
  'npm test',
  'npm run clean',
  'npm run missing',
  'make',
  'make -n ship',
  'constructor; __proto__ $toString',
  'goal status --json',
  'goal guard "git push"',
])('is not alarmed by %j', async (command) => {
  expect({ ...(await shop.clear(command)), hits: undefined }).toEqual({ decision: 'allow', outside: false });
});

test.each(['goal approve', 'goal -C .. start x', 'env A=1 /usr/bin/goal amend --max-cost none', 'sh -c "goal say hi"'])(
  'refuses %j',
  async (command) => {
    expect(await shop.clear(command, { allow: ['goal *'] })).toMatchObject({
      decision: 'refuse',
      operation: "Use goal's own controls",
    });
  },
);

test.each(['echo "unclosed', 'if true; then', `bash -c 'echo "unclosed'`])('sends %j back', async (command) => {
  expect(await shop.clear(command)).toMatchObject({
    decision: 'refuse',
    message: expect.stringContaining('not valid shell'),
  });
});

test('a named pipe given as a script is not waited for', async () => {
  shop.sh('mkfifo made-by-goal/pipe');
  expect(await shop.clear('sh made-by-goal/pipe')).toMatchObject({ decision: 'allow' });
});

test('the scope names the package, and the script that publishes it', async () => {
  expect(await shop.clear('npm run release')).toMatchObject({
    scope: 'shop@1.2.3 to its registry (in the "prerelease" script)',
  });
});
