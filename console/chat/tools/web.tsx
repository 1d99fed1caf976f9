import type { ReactNode } from 'react';
import { WebLinks } from '../../web/links.tsx';
import { useStrings } from '../../web/strings.ts';
import type { CallEntry } from '../log/timeline.ts';
import { PlainOutcome, ResultBody } from './plain.tsx';

export function SearchBody({ entry }: { entry: CallEntry }): ReactNode {
  const view = entry.result?.view;
  if (view?.kind !== 'search' || view.results.length === 0) return <ResultBody entry={entry} />;
  return <WebLinks links={view.results} />;
}

export function SearchOutcome({ entry }: { entry: CallEntry }): ReactNode {
  const t = useStrings();
  const view = entry.result?.view;
  return view?.kind === 'search' ? t.results(view.results.length) : <PlainOutcome entry={entry} />;
}

/** As the model read it, not rendered: a stranger's Markdown could pass for the agent's own words. */
export function PageBody({ entry }: { entry: CallEntry }): ReactNode {
  const { view, text } = entry.result ?? {};
  if (view?.kind !== 'page' && view?.kind !== 'browser') return <ResultBody entry={entry} />;
  return (
    <>
      <WebLinks links={[view]} />
      <pre
        tabIndex={0}
        className="max-h-80 overflow-y-auto px-3.5 py-2.5 font-mono text-xs/5 wrap-anywhere whitespace-pre-wrap text-soft -outline-offset-2"
      >
        {text}
      </pre>
    </>
  );
}
