type Action = () => Promise<unknown>;

/**
 * Lets concurrent tests share something costly, such as a restart of the worker. Each also works alone, and one that
 * fails holds up no other. Give them a `describe` of their own, with at most the five that jest runs at a time.
 */
export function inStep() {
  let running = 0;
  const waiting: { action: Action; resolve: (done: Promise<unknown>) => void }[] = [];

  function actIfAllWait(): void {
    if (waiting.length < running) return;
    let done: Promise<unknown> | undefined;
    for (const { action, resolve } of waiting.splice(0)) resolve((done ??= action()));
  }

  return {
    /** Wraps the body of one of the tests. */
    joined: (body: Action) => async (): Promise<void> => {
      running++;
      try {
        await body();
      } finally {
        running--;
        actIfAllWait();
      }
    },
    /** Waits until every running test has called this, then does the action once for them all. */
    once: (action: Action): Promise<unknown> =>
      new Promise((resolve) => {
        waiting.push({ action, resolve });
        actIfAllWait();
      }),
  };
}
