import { Link } from '@tanstack/react-router';
import { Activity } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Run, RunStatus } from '../../client/index.ts';
import { Loaded, Page, Segments, ShowMore, Table, Time, type Column } from '../ui/index.ts';
import { useRuns } from './queries.ts';
import { Duration, StatusBadge } from './status.tsx';
import { useStrings } from './strings.ts';

export default function RunsPage(): ReactNode {
  const t = useStrings();
  const [status, setStatus] = useState<RunStatus | 'all'>('all');
  const runs = useRuns(status === 'all' ? {} : { status });
  const columns: Column<Run>[] = [
    {
      header: t.conversation,
      className: 'w-full max-w-0 truncate',
      cell: ({ id, conversationTitle }) => (
        <Link to="/runs/$runId" params={{ runId: id }} className="font-medium hover:underline">
          {conversationTitle}
        </Link>
      ),
    },
    { header: t.status, cell: (run) => <StatusBadge run={run} /> },
    {
      header: t.startedBy,
      optional: true,
      className: 'whitespace-nowrap',
      cell: ({ memberName, trigger }) => (
        <>
          {memberName} <span className="text-faint">· {t.triggers[trigger] ?? trigger}</span>
        </>
      ),
    },
    { header: t.started, optional: true, cell: ({ createdAt }) => <Time at={createdAt} className="text-faint" /> },
    { header: t.steps, optional: true, className: 'text-end', cell: ({ steps }) => steps },
    { header: t.duration, className: 'text-end whitespace-nowrap', cell: (run) => <Duration run={run} /> },
  ];
  return (
    <Page title={t.runs} description={t.about}>
      <div className="grid grid-cols-1 gap-3">
        <Segments label={t.status} options={{ all: t.all, ...t.statuses }} value={status} onChange={setStatus} />
        <Loaded query={runs} icon={Activity} none={t.none} hint={status === 'all' && t.whenRuns}>
          {(items) => <Table label={t.runs} columns={columns} rows={items} rowKey={({ id }) => id} />}
        </Loaded>
        <ShowMore query={runs} />
      </div>
    </Page>
  );
}
