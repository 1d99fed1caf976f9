import { clsx } from 'clsx';
import { LoaderCircle } from 'lucide-react';
import { lazy, Suspense, type ReactNode } from 'react';
import { useFormat } from '../../app/format.ts';
import { Disclosure } from '../../ui/index.ts';
import type { CallEntry } from '../log/timeline.ts';
import { lookOf } from '../tools/registry.ts';

const WORTH_TIMING_MS = 1000;

const ConnectionRequest = lazy(() => import('../../connectors/request.tsx'));

export function Call({ entry }: { entry: CallEntry }): ReactNode {
  const { Below } = lookOf(entry.call.name);
  return (
    <>
      <CallLine entry={entry} />
      {Below && <Below entry={entry} />}
      {entry.connection && !entry.result && (
        <Suspense>
          <ConnectionRequest request={entry.connection} />
        </Suspense>
      )}
    </>
  );
}

function CallLine({ entry }: { entry: CallEntry }): ReactNode {
  const format = useFormat();
  const { call, startedAt, result } = entry;
  const { icon: Icon, code, Body, Outcome, Product, Progress, Card } = lookOf(call.name);
  const took = result && startedAt ? Date.parse(result.createdAt) - Date.parse(startedAt) : 0;
  const summary = (
    <>
      {startedAt && !result ? <LoaderCircle className="animate-spin text-accent" /> : <Icon />}
      <span className={clsx('truncate', code && 'font-mono text-xs')}>{call.title}</span>
      {!result && (
        <span className="max-w-32 shrink-0 sm:max-w-80 truncate text-xs empty:hidden">
          <Progress entry={entry} />
        </span>
      )}
      <span className="flex shrink-0 gap-2 text-xs empty:hidden">
        {result && <Outcome entry={entry} />}
        {took >= WORTH_TIMING_MS && format.duration(took)}
      </span>
    </>
  );
  if (Card && startedAt && !result?.failed) return <Card entry={entry} />;
  if (Product && result && !result.failed) return <Product entry={entry} />;
  return (
    <Disclosure summary={summary}>
      <div className="divide-y overflow-hidden rounded-xl border bg-sunken">
        <Body entry={entry} />
      </div>
    </Disclosure>
  );
}
