/** Something that the user can put right. The message names the cause and the mend, and is shown without a stack. */
export class UserError extends Error {
  override readonly name = 'UserError';
}
