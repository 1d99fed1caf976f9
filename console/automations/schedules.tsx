import type { ReactNode } from 'react';
import { useFormat } from '../app/format.ts';
import { useRead } from '../app/queries.ts';
import { useCanWrite } from '../app/session.tsx';
import { ListPage } from './frame.tsx';
import { LIVE } from './queries.ts';
import { ScheduleDialog } from './schedule-dialog.tsx';
import { useStrings } from './strings.ts';
import { useDescribeTiming } from './timing.tsx';

export default function SchedulesPage(): ReactNode {
  const [t, format, describe] = [useStrings().schedules, useFormat(), useDescribeTiming()];
  const schedules = useRead('schedules.list', [], LIVE);
  return (
    <ListPage
      tab="schedules"
      query={schedules}
      detail={({ definition, nextAt, ownerName }) => [
        describe(definition),
        nextAt && `${t.next} ${format.relative(nextAt)}`,
        ownerName,
      ]}
      canAdd={useCanWrite()}
      AddDialog={ScheduleDialog}
    />
  );
}
