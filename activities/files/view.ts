import { isAbsolute } from 'node:path';
import { envFilesIn } from '../secrets/env-files.js';
import { KnownSecrets } from '../secrets/known-secrets.js';
import { withheldEntries, withheldFiles } from '../secrets/withheld.js';
import { refusalAt } from '../shell/denial.js';
import { layoutOf } from '../shell/layout.js';
import { followLinks, mountAt, sourceOf } from '../shell/mounts.js';
import { prepare } from '../shell/prepare.js';
import type { Bounds } from '../shell/types.js';
import type { PickWithheld } from './env-lines.js';

/** A path that the bounds allow, with every symlink followed. */
export interface Place {
  /** As commands know it. */
  path: string;
  /** Where this process finds it. */
  source: string;
  /** It must be written in place: it was granted without the folder around it, or a running sandbox masks it. */
  isMountPoint: boolean;
}

/** The file system as the goal's commands see it. */
export interface View {
  workspace: string;
  /** Throws, with the reason, if the bounds forbid it. */
  locate(path: string, cwd: string, need: 'read' | 'write'): Place;
  /** The same for a path that has no symlink in it. */
  place(path: string, need: 'read' | 'write'): Place;
  secrets: KnownSecrets;
  /** Undefined unless the place is one of the workspace's env files. */
  envFileAt(place: Place): Promise<PickWithheld | undefined>;
}

export function openView(bounds: Bounds): View {
  const layout = layoutOf(bounds);
  const { mounts } = layout;
  let isPrepared = false;

  const place: View['place'] = (path, need) => {
    const refusal = refusalAt(path, need, layout);
    if (refusal) throw new Error(refusal);
    const mount = mountAt(mounts, path);
    if (!isPrepared && mount.source) {
      prepare(bounds, layout);
      isPrepared = true;
    }
    return { path, source: sourceOf(mounts, path), isMountPoint: mount.path === path };
  };

  return {
    workspace: bounds.workspace,
    locate(path, cwd, need) {
      if (path === '' || path.includes('\0')) throw new Error('The path must not be empty or hold a NUL character.');
      const expanded = path.replace(/^~(?=\/|$)/, () => bounds.env.HOME ?? '~');
      return place(followLinks(mounts, isAbsolute(expanded) ? expanded : `${cwd}/${expanded}`), need);
    },
    place,
    secrets: new KnownSecrets(bounds.env, bounds.workspace),
    async envFileAt({ source }) {
      const file = envFilesIn(bounds.workspace, Infinity).find(({ path }) => path === source);
      if (!file) return undefined;
      const isWithheld = (await withheldFiles(bounds)).some((withheld) => withheld.file.path === source);
      return (entries) => (isWithheld ? withheldEntries(file.name, entries, bounds) : []);
    },
  };
}
