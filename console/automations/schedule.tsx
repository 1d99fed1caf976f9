import { useParams } from '@tanstack/react-router';
import { Zap } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { usePreferences } from '../app/preferences.tsx';
import { useRead } from '../app/queries.ts';
import { useCanWrite } from '../app/session.tsx';
import { Button } from '../ui/index.ts';
import { Controls } from './controls.tsx';
import { DetailPage } from './frame.tsx';
import { History, Overview, useIsOwner } from './overview.tsx';
import { LIVE, REFRESH_WITH_RUN } from './queries.ts';
import { ScheduleDialog } from './schedule-dialog.tsx';
import { useStrings } from './strings.ts';
import { useDescribeTiming } from './timing.tsx';

const WITH_ZONE = {
  year: 'numeric',
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
  timeZoneName: 'short',
} as const;

export default function SchedulePage(): ReactNode {
  const [t, { locale }, describe] = [useStrings(), usePreferences(), useDescribeTiming()];
  const { id } = useParams({ from: '/shell/schedules/$id' });
  const query = useRead('schedules.get', [id], LIVE);
  const [isOwner, canWrite] = [useIsOwner(query.data), useCanWrite()];
  const [editing, setEditing] = useState(false);
  const run = useAction(() => client.schedules.run(id), REFRESH_WITH_RUN);
  const rights = isOwner ? { onEdit: () => setEditing(true) } : { takeOver: () => client.schedules.takeOver(id) };
  return (
    <DetailPage
      tab="schedules"
      query={query}
      actions={(schedule) => (
        <>
          {isOwner && (
            <Button icon={Zap} busy={run.isPending} onClick={() => run.mutate()}>
              {t.schedules.runNow}
            </Button>
          )}
          {canWrite && <Controls tab="schedules" of={schedule} api={client.schedules} {...rights} />}
        </>
      )}
    >
      {(schedule) => {
        const { definition, nextAt, temporalUrl } = schedule;
        // Beside "At 09:00 (Europe/Berlin)", the reader's own 08:00 would look like a mistake.
        const timeZone = definition.every ? undefined : definition.timezone;
        const facts = {
          [t.schedules.when]: describe(definition),
          [t.schedules.next]: nextAt && new Date(nextAt).toLocaleString(locale, { ...WITH_ZONE, timeZone }),
          [t.overlap]: t.overlaps[definition.overlap],
          [t.schedules.catchUp]: t.schedules.catchUps[definition.catchUp],
          Temporal: temporalUrl && (
            <a href={temporalUrl} target="_blank" rel="noreferrer" className="text-accent hover:underline">
              {t.schedules.openInTemporal}
            </a>
          ),
        };
        return (
          <>
            <Overview of={schedule} facts={facts} />
            <History kind="schedule" id={schedule.id} />
            {editing && <ScheduleDialog schedule={schedule} onClose={() => setEditing(false)} />}
          </>
        );
      }}
    </DetailPage>
  );
}
