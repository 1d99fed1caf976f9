import type { ReactNode } from 'react';
import { stringifyExact } from '../../../contracts/exact-json.ts';
import { Code } from '../../markdown/code.tsx';
import type { CallEntry } from '../log/timeline.ts';
import { useStrings } from '../strings.ts';
import { asOnTerminal, inputOf } from './text.ts';

/** Laying out more than this for every piece would be felt. */
const LIVE_CHARACTERS = 16_000;

export function PlainBody({ entry }: { entry: CallEntry }): ReactNode {
  const written = stringifyExact(inputOf(entry.call), 2) ?? entry.call.arguments;
  return (
    <>
      {written && <Code code={written} language="json" className="max-h-60 px-3.5 py-2.5 text-xs/5!" />}
      <ResultBody entry={entry} />
    </>
  );
}

export function PlainOutcome({ entry: { result } }: { entry: CallEntry }): ReactNode {
  const t = useStrings();
  return result?.failed && <span className="text-danger">{t.failed}</span>;
}

/** The latest line, such as a helper's step or how far a download is. */
export function PlainProgress({ entry: { draft } }: { entry: CallEntry }): ReactNode {
  return draft?.progress.trim().split('\n').at(-1);
}

/** The result, or the output so far. */
export function ResultBody({ entry: { result, draft } }: { entry: CallEntry }): ReactNode {
  const t = useStrings();
  const text = asOnTerminal(result?.text ?? (draft?.output.slice(-LIVE_CHARACTERS) || draft?.progress) ?? '').trimEnd();
  return (
    // Reversed, so that the browser itself keeps live output scrolled to its end.
    <div
      tabIndex={0}
      className={`flex max-h-80 overflow-auto -outline-offset-2 ${result ? 'flex-col' : 'flex-col-reverse'}`}
    >
      <pre className="px-3.5 py-2.5 font-mono text-xs/5 text-soft">{text || (result ? t.noOutput : '…')}</pre>
    </div>
  );
}
