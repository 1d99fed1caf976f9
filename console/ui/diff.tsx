import { clsx } from 'clsx';
import type { ReactNode } from 'react';
import { useCommonStrings } from '../app/strings.ts';

const SHOWN_LINES = 3000;
const LOOKS: Record<string, string> = {
  '+': 'bg-success-wash text-success',
  '-': 'bg-danger-wash text-danger',
  '@': 'py-1 text-faint',
  '\\': 'text-faint',
};

/** The lines of a unified diff, from its first hunk on. */
export function diffLines(patch: string): string[] {
  const lines = patch.trimEnd().split(/\r?\n/);
  const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
  return firstHunk === -1 ? [] : lines.slice(firstHunk);
}

/** With `prose`, long lines wrap, and no line numbers are shown. */
export function Diff({ patch, prose, className }: { patch: string; prose?: boolean; className?: string }): ReactNode {
  const common = useCommonStrings();
  const all = diffLines(patch);
  const lines = prose ? all.slice(1).map((line) => (line.startsWith('@@') ? '⋯' : line)) : all;
  return (
    <div tabIndex={0} className={clsx('overflow-auto py-1.5 font-mono text-xs/5 -outline-offset-2', className)}>
      <div className={prose ? 'whitespace-pre-wrap wrap-anywhere' : 'w-max min-w-full whitespace-pre'}>
        {lines.slice(0, SHOWN_LINES).map((line, index) => (
          <div key={index} className={clsx('min-h-5 px-3.5', LOOKS[line.charAt(0)] ?? 'text-soft')}>
            {line}
          </div>
        ))}
      </div>
      {lines.length > SHOWN_LINES && <p className="px-3.5 py-2 font-sans text-faint">{common.onlyStart}</p>}
    </div>
  );
}
