import { execFileSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { bash, turns, useStack } from '../support/e2e.js';

const scenario = useStack();

const residentMb = (pid: number) => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024;

test('a flood, binary output, a read of stdin and an endless command cost no memory and hang nothing', async () => {
  const steps = [
    bash('yes "a line of a flood" | head -c 500000000; echo; echo the last words; exit 3'),
    bash(String.raw`printf '\0\377\376\355\240\200'; head -c 100000 /dev/urandom`),
    bash('cat; read -r line; echo "read gave $?"'),
    bash('echo so far; while :; do sleep 1; done', { timeout_seconds: 1 }),
  ];
  const sizes: number[] = [];
  const { goal, model, stack } = await scenario();
  const { workerPid } = await stack.up();
  model.script.work = () => {
    sizes.push(residentMb(workerPid));
    return turns(steps);
  };

  expect((await goal('start', 'x', '--wait')).exitCode).toBe(0);

  const [flood, binary, stdin, endless] = model.requestsOf('work').flatMap(({ results }) => results);
  expect(flood?.text.slice(-300)).toMatch(/the last words.*exit code 3/is);
  expect(Math.max(flood?.text.length ?? Infinity, binary?.text.length ?? Infinity)).toBeLessThan(50_000);
  expect(stdin?.text).toContain('read gave 1');
  expect(endless?.text).toMatch(/so far.*timeout of 1s/is);
  expect(Math.max(...sizes) - (sizes[0] ?? 0)).toBeLessThan(100);
});
