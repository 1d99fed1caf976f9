import { useQuery } from '@tanstack/react-query';
import { FileDiff } from 'lucide-react';
import type { ReactNode } from 'react';
import type { TracedChange } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { useFormat } from '../app/format.ts';
import { useRead } from '../app/queries.ts';
import { useRuns } from '../runs/queries.ts';
import { Badge, Button, Diff, Disclosure, Loaded, Notice, ShowMore } from '../ui/index.ts';
import { useStrings } from './strings.ts';

const TONES = { added: 'success', changed: 'warning', removed: 'danger' } as const;
const RUNS_AT_ONCE = 8;

type Open = (path: string) => void;

export function ConversationChanges({ conversationId, onOpen }: { conversationId: string; onOpen: Open }): ReactNode {
  const t = useStrings();
  const format = useFormat();
  const runs = useRuns({ conversationId, limit: RUNS_AT_ONCE });
  return (
    <Loaded query={runs} icon={FileDiff} none={t.noRuns}>
      {(items) => (
        <div className="grid grid-cols-1 gap-5 p-2">
          {items.map(({ id, memberName, createdAt }) => (
            <section key={id}>
              <h2 className="mb-1 text-xs font-medium text-faint">
                {format.dateTime(createdAt)} · {memberName}
              </h2>
              <ChangesOfRun runId={id} onOpen={onOpen} />
            </section>
          ))}
          <ShowMore query={runs} />
        </div>
      )}
    </Loaded>
  );
}

export function ChangesOfRun({ runId, onOpen }: { runId: string; onOpen?: Open }): ReactNode {
  const t = useStrings();
  const query = useRead('runs.changes', [runId]);
  const empty = <p className="text-faint">{t.noChanges}</p>;
  return (
    <Loaded query={query} isEmpty={({ changes, unsaved }) => changes.length === 0 && !unsaved} empty={empty}>
      {(span) => (
        <div>
          {span.unsaved && (
            <Notice tone="warning" className="my-2">
              {t.unsavedChanges}
            </Notice>
          )}
          {span.shared && <Notice className="my-2">{t.sharedSandbox}</Notice>}
          {span.changes.map((change) => (
            <Disclosure
              key={`${change.change} ${change.path}`}
              summary={
                <>
                  <Badge tone={TONES[change.change]}>{t.changes[change.change]}</Badge>
                  <span className="truncate text-ink">{change.path}</span>
                  {change.shared && <Badge>{t.sharedChange}</Badge>}
                </>
              }
            >
              <div className="divide-y overflow-hidden rounded-xl border bg-sunken">
                <Comparison sandboxId={span.sandboxId} change={change} />
                {onOpen && (
                  <div className="p-1 text-end">
                    <Button size="sm" variant="ghost" onClick={() => onOpen(change.path)}>
                      {t.open}
                    </Button>
                  </div>
                )}
              </div>
            </Disclosure>
          ))}
          {span.truncated && <p className="text-faint">{t.onlyStart}</p>}
        </div>
      )}
    </Loaded>
  );
}

function Comparison({ sandboxId, change }: { sandboxId: string; change: TracedChange }): ReactNode {
  const t = useStrings();
  const format = useFormat();
  const query = { path: change.path, from: change.fromSnapshotId ?? undefined, to: change.toSnapshotId };
  const diff = useQuery({
    queryKey: ['diff', query],
    queryFn: async () => (change.kind === 'file' ? (await client.files.diff(sandboxId, query)).patch : null),
    staleTime: Infinity,
  });
  const sizes = [change.sizeBefore, change.sizeAfter].flatMap((size) => (size === null ? [] : format.bytes(size)));
  return (
    <Loaded query={diff}>
      {(patch) =>
        patch ? (
          <Diff patch={patch} className="max-h-120" />
        ) : (
          <p className="px-3.5 py-2.5 text-faint">
            {t.notText} {sizes.join(' → ')}
          </p>
        )
      }
    </Loaded>
  );
}
