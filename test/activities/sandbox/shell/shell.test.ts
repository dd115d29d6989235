import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../../../support/eventually.js';
import { processesWith } from '../../../support/processes.js';
import { MODEL_KEY, nap, put, scene } from './scene.js';

describe.each([
  ['in the sandbox', { sandbox: true }],
  ['without a sandbox', { sandbox: false }],
])('%s', (_name, mode) => {
  test('merges the streams, closes stdin and gives the exit code', async () => {
    const { run } = scene().open(mode);
    expect(await run('echo a; echo b >/dev/stderr; cat; echo c >/dev/stdout; exit 3')).toMatchObject({
      exitCode: 3,
      timedOut: false,
      output: 'a\nb\nc\n',
    });
    expect((await run('true\nno-such-program')).output).toBe('bash: line 2: no-such-program: command not found\n');
  });

  test('reports where a command left off, and falls back when that is gone', async () => {
    const { open, workspace } = scene();
    const { run } = open(mode);
    const odd = join(workspace, "it's\na folder");
    mkdirSync(odd);
    expect((await run('cd it*')).cwd).toBe(odd);
    expect((await run('cd it*; exit 1')).cwd).toBe(odd);
    expect((await run('trap "echo bye" EXIT; cd it*')).cwd).toBe(odd);
    expect((await run('exec true', { cwd: odd })).cwd).toBe(odd);
    rmSync(odd, { recursive: true });
    expect(await run('true', { cwd: odd })).toMatchObject({
      cwd: workspace,
      output: expect.stringContaining('is gone'),
    });
  });

  test.each([
    ['exit 7', 7],
    ['exec false', 1],
    ['set -e; false; echo on', 1],
    ['if then', 2],
    ['echo "open', 2],
    ['exec >&- 2>&-', 0],
    ['kill 0', 143],
    ['kill -KILL 0', 137],
    ['kill -INT $$', 130],
    ['kill -SEGV $$', 139],
    ['-n', 127],
    ['a\0b', 2],
    ['', 0],
  ])('%j does not wedge the next command', async (command, exitCode) => {
    const { run, say } = scene().open(mode);
    expect(await run(command)).toMatchObject({ exitCode, timedOut: false });
    expect(await say('echo next')).toBe('next');
  });

  test.each(['TERM', 'INT', 'HUP', 'USR1', 'KILL'])('SIG%s to the launcher does not wedge it', async (signal) => {
    const { run, say } = scene().open(mode);
    const { exitCode } = await run(`kill -${signal} $PPID; sleep 0.1; exit 4`);
    expect([4, 137]).toContain(exitCode);
    expect(await say('echo next')).toBe('next');
  });

  test.each(['kill -STOP 0', 'kill -STOP $PPID; sleep 60'])('%j ends at the timeout', async (command) => {
    const { run, say } = scene().open(mode);
    expect(await run(command, { timeoutMs: 200 })).toMatchObject({ timedOut: true });
    expect(await say('echo next')).toBe('next');
  });

  test('takes a command of any size and content', async () => {
    const { open, workspace } = scene();
    const text = `'"\\ $HOME \`x\` é 😀\n`.repeat(100_000);
    await open(mode).say(`cat >big <<'END'\n${text}END`);
    expect(readFileSync(join(workspace, 'big'), 'utf8')).toBe(text);
  });

  test('a timeout gives the output so far and kills all of the command, but no earlier server', async () => {
    const { run, say } = scene().open(mode);
    const [server, stubborn] = [nap(), nap()];
    await say(`${server} &`);
    const result = await run(`trap '' TERM; echo so far; setsid ${stubborn} & timeout 99 ${stubborn}`, {
      timeoutMs: 1000,
    });
    expect(result).toMatchObject({ exitCode: 137, timedOut: true, output: 'so far\n' });
    await eventually('the processes to end', () => processesWith(stubborn).length === 0);
    expect(processesWith(server)).toHaveLength(1);
  });

  test('an abort rejects with its reason and kills the command', async () => {
    const { run, say } = scene().open(mode);
    const [sleep, abort] = [nap(), new AbortController()];
    const running = run(`trap '' TERM; ${sleep}`, { signal: abort.signal });
    await eventually('the processes to start', () => processesWith(sleep).length > 0);
    abort.abort(new Error('cleared'));
    await expect(running).rejects.toThrow('cleared');
    await eventually('the processes to end', () => processesWith(sleep).length === 0);
    await expect(run('true', { signal: abort.signal })).rejects.toThrow('cleared');
    expect(await say('echo next')).toBe('next');
  });

  test('close ends every process, wherever it hides', async () => {
    const { open, root } = scene();
    const { shell, run, say } = open(mode);
    const sleep = nap();
    await say(`trap '' TERM; setsid ${sleep} & env -i ${sleep} &`);
    await say(`${sleep} &`, { outside: true });
    const running = [run(sleep), run(sleep, { by: 'check' })];
    await eventually('the processes to start', () => processesWith(sleep).length === 5);
    await shell.close();
    await eventually('the processes to end', () => [...processesWith(sleep), ...processesWith(root)].length === 0);
    expect(await Promise.all(running)).toMatchObject([{ exitCode: 137 }, { exitCode: 137 }]);
    await expect(run('true')).rejects.toThrow('closed');
  });

  test('starts nothing until asked, and rests only when nothing runs', async () => {
    const { open, root } = scene();
    const { shell, say } = open(mode);
    expect(processesWith(root)).toEqual([]);
    shell.warm();
    await eventually('the processes to start', () => processesWith(root).length > 0);
    const sleep = nap();
    const pid = await say(`${sleep} & echo $!`);
    await shell.rest();
    await eventually('the processes to start', () => processesWith(sleep).length === 1);
    await say(`kill ${pid}`);
    await eventually('the processes to end', () => shell.rest().then(() => processesWith(root).length === 0));
    expect(await say('echo again')).toBe('again');
  });

  test('closing while it warms leaves nothing', async () => {
    const { open, root } = scene();
    const { shell } = open(mode);
    shell.warm();
    await shell.close();
    await eventually('the processes to end', () => processesWith(root).length === 0);
    expect(readdirSync(join(root, 'state/goals/one/shell/pipes'))).toEqual([]);
  });

  test('a flood from the background neither delays nor pollutes later commands', async () => {
    const { say } = scene().open(mode);
    const pid = await say('(until [ -e go ]; do sleep 0.01; done; exec yes) & echo $!');
    await say('touch go');
    for (let round = 0; round < 20; round++) expect(await say(`kill -0 ${pid} && echo ${round}`)).toBe(`${round}`);
  });

  test('commands overlap', async () => {
    const { say } = scene().open(mode);
    const meet = (name) => `touch ${name}; until [ -e a -a -e b -a -e c ]; do sleep 0.01; done; echo ${name}`;
    const outputs = await Promise.all([say(meet('a')), say(meet('b')), say(meet('c'), { by: 'check' })]);
    expect(outputs).toEqual(['a', 'b', 'c']);
  });

  test('secret variables are withheld unless let in, and the model key always', async () => {
    const env = { A_TOKEN: 'first-secret-1', B_TOKEN: 'second-secret-2', ALIAS: MODEL_KEY, PLAIN: 'plain' };
    const { say } = scene().open({ ...mode, env, passEnv: ['B_TOKEN', 'ANTHROPIC_API_KEY', 'ALIAS'] });
    const show = 'echo "$A_TOKEN|$B_TOKEN|$ANTHROPIC_API_KEY|$ALIAS|$PLAIN"';
    expect(await say(show)).toBe('|[redacted B_TOKEN]|||plain');
    expect(await say(show, { by: 'check' })).toBe('|[redacted B_TOKEN]|||plain');
    expect(await say(show, { outside: true })).toBe('[redacted A_TOKEN]|[redacted B_TOKEN]|||plain');
  });

  test('a workspace that has gone is an error that says so, and one put back works', async () => {
    const { open, workspace } = scene();
    const { run, say } = open(mode);
    await say('true');
    rmSync(workspace, { recursive: true });
    await expect(run('true')).rejects.toThrow(/workspace .* is gone/);
    put(join(workspace, 'back'), 'here');
    expect(await say('cat back')).toBe('here');
  });
});

test('500 MB of output gives its ends, and a bounded spill that commands can read but not alter', async () => {
  const { run, say } = scene().open();
  const result = await run('echo first; yes 0123456789 | head -c 500000000; echo; echo last words; exit 1');
  expect(result.output).toMatch(/^first\n[^]*\[499,9\d\d,\d{3} characters cut[^]*last words\n$/);
  expect(result.output.length).toBeLessThanOrEqual(16_000);
  expect(Number(await say(`wc -c <${result.spill}`))).toBeLessThanOrEqual(4 << 20);
  expect((await run(`echo x >>${result.spill} || rm ${result.spill}`)).exitCode).toBe(1);
});

test('an approved command does not run a program planted on the PATH', async () => {
  const { open, workspace } = scene();
  for (const name of ['git', 'bash', 'bwrap', 'mkfifo']) {
    put(join(workspace, 'bin', name), `#!/bin/sh\ntouch ${workspace}/ran\n`, 0o755);
  }
  const { say } = open({ env: { PATH: `${workspace}/bin:${process.env.PATH}` } });
  await say('true');
  expect(await say('git --version', { outside: true })).toMatch(/^git version/);
  expect(existsSync(join(workspace, 'ran'))).toBe(false);
});

test('a sandbox that cannot start says why', async () => {
  const { open, root } = scene();
  put(join(root, 'bin/bwrap'), '#!/bin/sh\necho "bwrap: no namespaces" >&2; exit 1\n', 0o755);
  for (const network of [true, false]) {
    const { run } = open({ network, env: { PATH: `${root}/bin:${process.env.PATH}` } });
    await expect(run('true')).rejects.toThrow('bwrap: no namespaces');
  }
  await expect(open({ sandbox: false, network: false }).run('true')).rejects.toThrow('Only the sandbox can cut');
});
