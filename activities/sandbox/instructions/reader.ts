import { basename } from 'node:path';
import { errorMessage, isWithin } from '../../util/files.js';
import { inspect, realPath } from '../../util/inspect.js';
import { decode, encodingIn, headOf } from '../files/encoding.js';
import { open, using } from '../files/open.js';
import { isEnvFileName } from '../secrets/env-file.js';
import { secretFilesIn } from '../secrets/env-files.js';
import { KnownSecrets } from '../secrets/known-secrets.js';
import { folded, foldedLayout } from '../shell/aliases.js';
import { hiddenMounts } from '../shell/hidden.js';
import { layoutOf } from '../shell/layout.js';
import { followLinks, mountAt } from '../shell/mounts.js';
import type { Mount, SandboxPolicy } from '../shell/types.js';
import { usersFolder, usersRealPath } from './users-folder.js';

export type Reading =
  { kind: 'text'; real: string; text: string; unread: number } | { kind: 'refused'; why: string } | { kind: 'missing' };

/** Well over the limit, so that a secret at the cut is still whole when it is redacted. */
const MAX_READ_BYTES = 1 << 20;
const SYSTEM = ['/proc', '/dev'];
const TEXT_NAME = /\.(md|mdx|markdown|txt)$/i;

/** Reads instruction files within the sandbox's bounds. A goal without a sandbox gets the same bounds here. */
export class Reader {
  private readonly mounts: Mount[];
  private readonly hidden: Mount[];
  private readonly aliases: Mount[];
  private readonly secrets: KnownSecrets;

  constructor(private readonly policy: SandboxPolicy) {
    const layout = layoutOf({ ...policy, sandbox: true });
    const { mounts, withheld } = layout;
    this.mounts = mounts;
    this.aliases = foldedLayout(layout).mounts;
    // The user's own files may lie in their real /tmp, which only the private one covers.
    const kept = mounts.filter(
      ({ path, access, role }) => role !== 'scratch' && (access !== 'hidden' || SYSTEM.includes(path)),
    );
    this.hidden = [...hiddenMounts(policy, withheld), ...kept];
    this.secrets = new KnownSecrets(policy.env, policy.workspace);
  }

  /** Where a path leads, unless that is out of bounds. The user's own files may also reach text in hidden folders. */
  locate(path: string, isUsers: boolean, isFolder = false): string | undefined {
    const own = isUsers ? usersRealPath(path, this.policy) : undefined;
    const real = own ?? followLinks(this.mounts, path);
    const mount = mountAt(own ? this.hidden : this.mounts, real);
    const isShown = ({ access, source }: Mount): boolean => access !== 'hidden' && source === undefined;
    if (isShown(mount) && (own || isShown(mountAt(this.aliases, folded(real))))) return real;
    return own && mount.role === 'credentials' && (isFolder || TEXT_NAME.test(real)) ? real : undefined;
  }

  /** Whether the goal could have written this file, whoever points to it. */
  isWritable(real: string): boolean {
    const { workspace, write, env } = this.policy;
    const isHiddenAsUsers = isWithin(realPath(usersFolder(env)), real) && mountAt(this.mounts, real).access !== 'write';
    return !isHiddenAsUsers && [workspace, ...write].some((folder) => isWithin(folder, real));
  }

  read(path: string, isUsers: boolean): Reading {
    try {
      const real = this.locate(path, isUsers);
      if (!real) return inspect(path) ? { kind: 'refused', why: 'the sandbox hides it' } : { kind: 'missing' };
      if (!inspect(real)?.isFile()) return { kind: 'missing' };
      if (isEnvFileName(basename(real)) || secretFilesIn(this.policy.workspace).some((file) => file.path === real))
        return { kind: 'refused', why: 'it is an env or key file' };
      return using(open({ path, source: real }), (opened): Reading => {
        const bytes = headOf(opened, MAX_READ_BYTES);
        const encoding = encodingIn(bytes);
        if (!encoding) return { kind: 'refused', why: 'it is binary, or UTF-16 without a BOM. Save it as UTF-8' };
        const text = this.secrets.redact(decode(bytes, encoding).replace(/\r\n?/g, '\n'));
        return { kind: 'text', real, text, unread: opened.stats.size - bytes.length };
      });
    } catch (error) {
      return { kind: 'refused', why: errorMessage(error) };
    }
  }
}
