/**
 * What a word says that a command does. The weaker a kind, the more it takes for it to count:
 * - `destroys` counts anywhere: as a subcommand, in an option, or in the name of the program.
 * - `undoes` counts as a subcommand of an installed program.
 * - `changes` counts only where what is changed is live, such as a cloud account.
 * - `creates` and `spares` show that the words after them are only names.
 */
type VerbKind = 'destroys' | 'undoes' | 'changes' | 'creates' | 'spares';

const VERBS: Record<VerbKind, string> = {
  destroys: `delete destroy purge drop truncate wipe erase nuke obliterate terminate reset flush teardown expunge
    decommission deprovision unregister deregister`,
  undoes: `remove rm rmi rmr rmdir rb del deletion prune gc forget expire empty clear discard trash zap evict drain uninstall
    undeploy undefine unpublish unset unlink unbind revoke yank retire abandon deallocate detach disassociate leave
    overwrite replace move mv rename restore recover reinstall reinit reinitialize recreate rebuild reimage fresh
    rollback revert undo downgrade down disable deactivate suspend demote failover force`,
  changes: `change modify update put set patch edit push upload import rotate renew regenerate resize scale swap promote
    clean stop reboot poweroff shutdown kill cancel release taint`,
  creates: 'create new add mb make declare',
  spares: `get list ls describe show inspect info explain help can find search cat print diff plan preview validate verify
    lint fmt compile install init generate gen scaffold revision start restart serve wait download tail log logs view history status top`,
};
const KINDS = new Map(
  Object.entries(VERBS).flatMap(([kind, verbs]) => verbs.split(/\s+/).map((verb) => [verb, kind as VerbKind] as const)),
);

/** A verb that runs into its object, as in `deletefile` and `lvremove`, but not `deleted` or `dropdown`. */
const FUSED =
  /^(delete|destroy|purge|truncate|remove|erase|unregister|reset|flush)(?!(e?[drs]|ers?|t?ing|table|css)$)|^(drop)(?:db|user|all|table|database|cluster)|(delete|destroy|purge|remove)$/;

/** What a tool can make again, or what is only a matter of style. */
const DISPOSABLE =
  /^(caches?|builds?|dist|out|outputs?|artifacts?|assets|deps|dependenc(y|ies)|modules|venv|coverage|te?mp|unused|orphans?|imports?|comments?|whitespace|console|debugger|duplicates?|empty|screen)$/;

export interface Verb {
  text: string;
  kind: VerbKind;
  /** The other parts of the word that holds it: `table` for `delete-table`. */
  objects: string[];
}

/** The parts of a hyphenated, colon-separated, dotted or camelCase word, in lower case. */
export function partsOf(word: string): string[] {
  const parts = word.slice(0, 200).split(/[^a-zA-Z\d]+|(?<=[a-z\d])(?=[A-Z])/);
  return parts.filter(Boolean).map((part) => part.toLowerCase());
}

/** The verb of a word. The first one decides, so `describe-change-set` only reads. */
export function verbIn(word: string): Verb | undefined {
  const parts = partsOf(word);
  const verbs = parts.flatMap((part, at): Verb[] => {
    const text = KINDS.has(part) ? part : FUSED.exec(part)?.slice(1).find(Boolean);
    const kind = text && KINDS.get(text);
    return kind ? [{ text, kind, objects: parts.toSpliced(at, 1) }] : [];
  });
  const [first] = verbs;
  // In `force-reset` the first only says how, and in `release:delete` it is a noun.
  const isWeak = first?.kind === 'changes' || /^(force|logs?|view|plan|preview)$/.test(first?.text ?? '');
  return (isWeak && verbs.slice(1).find((verb) => isDestructive(verb) || first?.text === 'force')) || first;
}

export function isDestructive(verb: Verb | undefined): boolean {
  return verb?.kind === 'destroys' || verb?.kind === 'undoes';
}

export function isDisposable(noun: string): boolean {
  return DISPOSABLE.test(noun);
}
