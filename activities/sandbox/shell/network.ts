import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { UserError } from '../../util/user-error.js';
import { needsUserNamespace } from './bubblewrap.js';
import type { Argv } from './types.js';

/** A network with nothing but loopback, which the model's sandbox and those of the checks share. */
export interface PrivateNetwork {
  /** Goes before a program that is to run in it. */
  enter: Argv;
  isAlive(): boolean;
  close(): Promise<void>;
}

/** bwrap can make such a network but cannot join one, so an idle shell holds it and nsenter joins. */
export async function openPrivateNetwork(bwrap: string, nsenter: string): Promise<PrivateNetwork> {
  const asUser = needsUserNamespace();
  const options = [...(asUser ? ['--unshare-user'] : []), '--unshare-net', '--dev-bind', '/', '/'];
  const holder = spawn(bwrap, [...options, '/bin/sh', '-c', 'echo $$; read -r _'], {
    env: {},
    cwd: '/',
    detached: true,
  });
  const ended = new Promise<undefined>((resolve) => {
    holder.once('exit', () => resolve(undefined)).on('error', () => resolve(undefined));
  });
  holder.stdin.on('error', () => {});
  const complaint = text(holder.stderr);
  const started = new Promise<string>((resolve) => holder.stdout.setEncoding('utf8').once('data', resolve));
  const pid = await Promise.race([started, ended]);
  if (!pid) throw new UserError(`The network could not be cut: ${(await complaint).trim()}`);

  return {
    enter: [nsenter, '--target', pid.trim(), '--net', ...(asUser ? ['--user', '--preserve-credentials'] : []), '--'],
    isAlive: () => holder.exitCode === null && holder.signalCode === null,
    close: () => {
      holder.stdin.end();
      return ended;
    },
  };
}
