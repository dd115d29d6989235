/** Something that the user can put right. The message names the cause and the fix, and is shown without a stack. */
export class UserError extends Error {
  override readonly name = 'UserError';
}
