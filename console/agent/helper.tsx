import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useFormat } from '../app/format.ts';
import type { CallEntry } from '../chat/log/timeline.ts';
import { textArgument } from '../chat/tools/text.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { useStrings } from './strings.ts';

export function HelperBody({ entry: { call, helperRunId, result } }: { entry: CallEntry }): ReactNode {
  const t = useStrings();
  const runId = result?.view?.kind === 'helper' ? result.view.runId : helperRunId;
  return (
    <>
      <p className="px-3.5 py-2.5 wrap-anywhere whitespace-pre-wrap text-soft">
        {textArgument(call, 'task') ?? call.title}
      </p>
      {result && (
        <div tabIndex={0} className="max-h-96 overflow-y-auto px-3.5 py-2.5 -outline-offset-2">
          <Markdown text={result.text} className="text-sm/6" />
        </div>
      )}
      {runId && (
        <Link to="/runs/$runId" params={{ runId }} className="block px-3.5 py-2 text-xs text-accent underline">
          {t.helperRun} ({textArgument(call, 'role') ?? 'general'})
        </Link>
      )}
    </>
  );
}

export function SleepProgress({ entry: { wakesAt } }: { entry: CallEntry }): ReactNode {
  const t = useStrings();
  const format = useFormat();
  return wakesAt && t.until(format.dateTime(wakesAt));
}
