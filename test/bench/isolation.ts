import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** Whether this process has no network interface but loopback. */
function isIsolated(): boolean {
  const interfaces = readFileSync('/proc/self/net/dev', 'utf8').matchAll(/^ *(\S+):/gm);
  return [...interfaces].every(([, name]) => name === 'lo');
}

export function assertIsolated(): void {
  if (!isIsolated()) throw new Error('The peer runs only in a network namespace that has nothing but loopback.');
}

/** Runs this program again in a new network namespace, which the model server has to share with the peer. */
export function rerunIsolated(): number {
  const isRoot = process.getuid?.() === 0;
  const namespaces = isRoot ? ['--net'] : ['--net', '--map-current-user', '--keep-caps'];
  const dropPower = isRoot ? [] : ['setpriv', '--ambient-caps=-all', '--inh-caps=-all'];
  const setUp = ['sh', '-c', 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', 'sh'];
  const self = [process.execPath, ...process.execArgv, ...process.argv.slice(1), '--isolated'];
  const { status, error } = spawnSync('unshare', [...namespaces, ...setUp, ...dropPower, ...self], {
    stdio: 'inherit',
  });
  if (error) throw new Error('--peer needs unshare (util-linux) and ip (iproute2).', { cause: error });
  return status ?? 1;
}
