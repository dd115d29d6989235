import { isAbsolute } from 'node:path';
import { redactor } from '../home/secrets.js';
import { refusalAt } from '../shell/denial.js';
import { layoutOf } from '../shell/layout.js';
import { followLinks, mountAt, sourceOf } from '../shell/mounts.js';
import { prepare } from '../shell/prepare.js';
import type { Bounds } from '../shell/types.js';

/** A path that the bounds allow, with every symlink followed. */
export interface Place {
  /** As commands know it. */
  path: string;
  /** Where this process finds it. */
  source: string;
  /** It was granted by itself, so the folder around it is not ours to write. */
  isMountPoint: boolean;
}

/** The file system as the goal's commands see it. */
export interface View {
  workspace: string;
  /** Throws, with the reason, if the bounds forbid it. */
  locate(path: string, cwd: string, need: 'read' | 'write'): Place;
  /** The same for a path that has no symlink in it. */
  place(path: string, need: 'read' | 'write'): Place;
  redact(this: void, text: string): string;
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
    redact: redactor(bounds.env),
  };
}
