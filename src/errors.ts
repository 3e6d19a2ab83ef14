/** The person can fix this by changing what they gave us. The command line exits with 2. */
export class InputError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For a native library that does not load. */
export function describeMissingLibrary(name: string): string {
  const runtime =
    process.platform === 'win32' ? ' If that does not help, install the Microsoft Visual C++ Redistributable.' : '';
  return `The library ${name} cannot be loaded. Install ICoT again, for ${process.platform}-${process.arch}.${runtime}`;
}

/** A system error's code, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}
