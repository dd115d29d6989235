import { CancellationScope, defineSignal, setHandler } from '@temporalio/workflow';
import { SIGNALS } from './contract.js';

/** Flags that signals raise and the workflow lowers. A repeated signal therefore changes nothing. */
export interface Signals {
  announced: boolean;
  /** Any signal may mean that the goal's turn has come. */
  queueMayHaveMoved: boolean;
  cleared: boolean;
  recovered: boolean;
}

export function listenForSignals(): Signals {
  // Every run begins by reading the actions, so an announcement cannot be lost to a continue-as-new.
  const woken = { announced: true, queueMayHaveMoved: true };
  const signals = { ...woken, cleared: false, recovered: false };
  const raise = (flags: Partial<Signals>) => (): void => void Object.assign(signals, woken, flags);
  setHandler(defineSignal(SIGNALS.clear), raise({ cleared: true }), { description: 'End the goal now' });
  setHandler(defineSignal(SIGNALS.announce), raise({}));
  setHandler(defineSignal(SIGNALS.recover), raise({ recovered: true }));
  // Temporal's Cancel counts as a clear, so that the goal is still ended in good order.
  CancellationScope.current().cancelRequested.catch(raise({ cleared: true }));
  return signals;
}
