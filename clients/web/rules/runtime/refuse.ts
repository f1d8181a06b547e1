/** Stands where an allowed library has code that the build would otherwise have refused. */
export function refuse(reason: string): never {
  throw new Error(reason);
}
