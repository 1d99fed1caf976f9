import { useMutation } from '@tanstack/react-query';
import { ArrowDown } from 'lucide-react';
import { useEffect, useRef, type ReactNode, type RefObject } from 'react';
import { toast } from 'sonner';
import { useMe } from '../app/session.tsx';
import { Button, Empty, Failure, IconButton, Loading } from '../ui/index.ts';
import { Activity, Queue } from './activity.tsx';
import { EntryView } from './entries/entry.tsx';
import { findEntry, type Timeline } from './log/timeline.ts';
import type { FollowedLog } from './log/use-log.ts';
import { useScroll } from './scroll.ts';
import { useStrings } from './strings.ts';

export function Transcript({ log }: { log: FollowedLog }): ReactNode {
  const t = useStrings();
  const { timeline, hasEarlier, error } = log;
  const { member } = useMe();
  const entries = timeline?.entries ?? [];
  const { viewport, content, following, toEnd } = useScroll(entries[0]?.id);
  const newest = timeline && newestMessage(timeline);
  const ownNewest = newest?.memberId === member.id ? newest.id : undefined;
  useEffect(() => {
    if (ownNewest) toEnd();
  }, [ownNewest, toEnd]);

  return (
    <div data-busy={timeline?.run?.id} className="relative min-h-0 flex-1">
      <div
        ref={viewport}
        role="region"
        aria-label={t.messages}
        tabIndex={0}
        className="relative h-full overflow-y-auto -outline-offset-2"
      >
        <div ref={content} className="mx-auto flex min-h-full max-w-3xl flex-col px-5 pt-2 pb-8 sm:px-8">
          {hasEarlier && <Earlier key={timeline?.entries[0]?.id} load={log.loadEarlier} viewport={viewport} />}
          {entries.map((entry, index) => (
            <EntryView key={entry.id} entry={entry} last={index === entries.length - 1} />
          ))}
          {timeline && <Activity timeline={timeline} />}
          {timeline && <Queue timeline={timeline} />}
          {timeline?.lastSeq === 0 && <Empty title={t.emptyChat} />}
          {error ? <Failure error={error} onRetry={log.retry} /> : !timeline && <Loading />}
        </div>
      </div>
      {!following && (
        <IconButton
          icon={ArrowDown}
          label={t.toEnd}
          variant="secondary"
          onClick={toEnd}
          className="absolute start-1/2 bottom-3 -translate-x-1/2 rounded-full! shadow-card"
        />
      )}
    </div>
  );
}

function newestMessage(timeline: Timeline): { id: string; memberId: string } | undefined {
  const queued = timeline.queued.at(-1);
  return queued ? { id: queued.messageId, memberId: queued.memberId } : findEntry(timeline, 'ask')?.message;
}

/** Loads the page before as it comes near. */
function Earlier({ load, viewport }: { load: () => Promise<void>; viewport: RefObject<Element | null> }): ReactNode {
  const t = useStrings();
  const button = useRef<HTMLButtonElement>(null);
  const { mutate, isPending } = useMutation({ mutationFn: load, onError: ({ message }) => toast.error(message) });
  useEffect(() => {
    const near = { root: viewport.current, rootMargin: '400px' };
    const watching = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && mutate(), near);
    if (button.current) watching.observe(button.current);
    return () => watching.disconnect();
  }, [mutate, viewport]);
  return (
    <Button ref={button} size="sm" variant="ghost" busy={isPending} onClick={() => mutate()} className="mx-auto">
      {t.earlier}
    </Button>
  );
}
