const CLUTTER = /^(\.(?!\.?$)|~\$|__MACOSX$|node_modules$|thumbs\.db$|desktop\.ini$)/i;

/** What systems and programs leave in a folder, and hidden files such as `.env`, which nobody means to share with it. */
export function isClutter(path: string): boolean {
  return path.split('/').some((name) => CLUTTER.test(name));
}

export function describeClutter(paths: string[]): string {
  const examples = `${paths.slice(0, 3).join(', ')}${paths.length > 3 ? ` and ${paths.length - 3} more` : ''}`;
  return `Hidden and system files were left out: ${examples}.`;
}
