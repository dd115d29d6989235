import { isUtf8 } from 'node:buffer';
import { isAbsolute } from 'node:path';
import { envFilesIn } from '../secrets/env-files.js';
import { KnownSecrets } from '../secrets/known-secrets.js';
import { withheldEntries, withheldFiles } from '../secrets/withheld.js';
import { folded, foldedLayout } from '../shell/aliases.js';
import { refusalAt } from '../shell/denial.js';
import { layoutOf } from '../shell/layout.js';
import { followLinks, mountAt, sourceOf } from '../shell/mounts.js';
import { prepare } from '../shell/prepare.js';
import type { SandboxPolicy } from '../shell/types.js';
import { type Encoding, encodingIn, LATIN1 } from './encoding.js';
import type { PickWithheld } from './env-lines.js';

/** A path that the sandbox policy allows, with every symlink followed. */
export interface ResolvedPath {
  /** As commands know it. */
  path: string;
  /** Where this process finds it. */
  source: string;
  /** It must be written in place, because it is mounted by itself, a running sandbox masks it, or it has hard links. */
  writeInPlace: boolean;
}

/** The file system as the goal's commands see it. */
export interface FileAccess {
  workspace: string;
  /** The workspace, and the other paths that the user has made writable. */
  writable: string[];
  /** Throws, with the reason, if the policy forbids it. */
  locate(path: string, cwd: string, need: 'read' | 'write'): ResolvedPath;
  /** The same for a path that has no symlink in it. */
  place(path: string, need: 'read' | 'write'): ResolvedPath;
  secrets: KnownSecrets;
  /** Undefined unless the place is one of the workspace's env files. */
  envFileAt(place: ResolvedPath): Promise<PickWithheld | undefined>;
  isEnvFile(source: string): boolean;
  /** The encoding of the file that starts with these bytes. Undefined if it is binary. */
  encodingAt(place: ResolvedPath, bytes: Buffer, named?: string): Encoding | undefined;
}

export function openFileAccess(policy: SandboxPolicy): FileAccess {
  const layout = layoutOf(policy);
  const { mounts } = layout;
  const aliases = foldedLayout(layout);
  let isPrepared = false;

  const place: FileAccess['place'] = (path, need) => {
    const refusal = refusalAt(path, need, layout);
    if (refusal) throw new Error(refusal);
    if (refusalAt(folded(path), need, aliases))
      throw new Error(`On some file systems, ${path} is another spelling of a path that you may not ${need}.`);
    const mount = mountAt(mounts, path);
    if (!isPrepared && mount.source) {
      prepare(policy, layout);
      isPrepared = true;
    }
    return { path, source: sourceOf(mounts, path), writeInPlace: mount.path === path };
  };

  const isEnvFile: FileAccess['isEnvFile'] = (source) =>
    envFilesIn(policy.workspace, Infinity).some(({ path }) => path === source);

  return {
    workspace: policy.workspace,
    writable: [policy.workspace, ...policy.write],
    locate(path, cwd, need) {
      if (path === '' || path.includes('\0')) throw new Error('The path must not be empty or hold a NUL character.');
      const expanded = path.replace(/^~(?=\/|$)/, () => policy.env.HOME ?? '~');
      return place(followLinks(mounts, isAbsolute(expanded) ? expanded : `${cwd}/${expanded}`), need);
    },
    place,
    secrets: new KnownSecrets(policy.env, policy.workspace),
    isEnvFile,
    encodingAt({ path, source }, bytes, named) {
      const found = encodingIn(bytes, named);
      const isPlain = found?.name === 'UTF-8' && isUtf8(bytes);
      if (!found || isPlain || !isEnvFile(source)) return found;
      // Redaction knows an env file's secrets only as they read in the encoding that they were found in.
      if (named) throw new Error(`${path} is an env file, whose encoding cannot be chosen. Leave encoding out.`);
      if (found.isAssumed || found.name === 'UTF-8') return LATIN1;
      if (found.name === 'UTF-16LE') return found;
      throw new Error(`${path} is an env file in ${found.name}, an encoding in which its secrets cannot be redacted.`);
    },
    async envFileAt({ source }) {
      const file = envFilesIn(policy.workspace, Infinity).find(({ path }) => path === source);
      if (!file) return undefined;
      const isWithheld = (await withheldFiles(policy)).some((withheld) => withheld.file.path === source);
      return (entries) => (isWithheld ? withheldEntries(file.name, entries, policy) : []);
    },
  };
}
