/** The names in the placeholders of secrets that belong to no variable. */
export const UNNAMED = { token: 'TOKEN', privateKey: 'PRIVATE_KEY', typed: 'SECRET' } as const;

export const placeholderFor = (name: string): string => `[redacted ${name}]`;

export function placeholdersIn(text: string): string[] {
  return text.match(/\[redacted [\w.-]{1,200}\]/g) ?? [];
}
