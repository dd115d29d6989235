// The clouds' SDKs stay outside the bundle, and so load a second copy of Anthropic's. Its errors are no instances of the
// classes in ours, by which faults are told apart.
import { APIConnectionError, APIError, APIUserAbortError } from '@anthropic-ai/sdk';
import type { Events } from '../stream.js';

export function ownError(error: unknown): unknown {
  if (!(error instanceof Error && 'apiMessage' in error)) return error;
  const { name, message, cause, status, error: body, headers, type } = error as APIError;
  if (name === 'APIUserAbortError') return new APIUserAbortError();
  if (name.startsWith('APIConnection')) return new APIConnectionError({ message, cause: cause as Error | undefined });
  // Each cloud wraps its message in its own way, and Google puts that in a list.
  const [first] = [body].flat() as ({ message?: string; Message?: string; error?: { message?: string } } | undefined)[];
  const said = String(first?.error?.message ?? first?.message ?? first?.Message ?? message);
  return new APIError(status, { error: { ...first?.error, message: said } }, said, headers, type);
}

export async function* withOwnErrors(events: Events): Events {
  try {
    yield* events;
  } catch (error) {
    throw ownError(error);
  }
}
