/** Something that the user can put right. The message names the cause and the fix, and is shown without a stack. */
export class UserError extends Error {
  override readonly name = 'UserError';
}

/** Comes with a line for the user to paste, which is printed unwrapped. */
export class FixableError extends UserError {
  constructor(
    message: string,
    readonly command: string,
  ) {
    super(message);
  }
}
