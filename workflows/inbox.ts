import { CancellationScope, defineSignal, setHandler } from '@temporalio/workflow';
import { SIGNALS } from './contract.js';

/** Flags that signals raise and the workflow lowers. A repeated signal therefore changes nothing. */
export interface Inbox {
  announced: boolean;
  cleared: boolean;
  recovered: boolean;
}

export function openInbox(): Inbox {
  // Every run begins by reading the grants, so an announcement cannot be lost to a continue-as-new.
  const inbox = { announced: true, cleared: false, recovered: false };
  const clear = (): void => void Object.assign(inbox, { announced: true, cleared: true });
  setHandler(defineSignal(SIGNALS.clear), clear, { description: 'End the goal now' });
  setHandler(defineSignal(SIGNALS.announce), () => void Object.assign(inbox, { announced: true }));
  setHandler(defineSignal(SIGNALS.recover), () => void Object.assign(inbox, { announced: true, recovered: true }));
  CancellationScope.current().cancelRequested.catch(clear);
  return inbox;
}
