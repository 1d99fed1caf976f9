import { CalendarClock } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useFormat } from '../app/format.ts';
import { useRead } from '../app/queries.ts';
import { useCanWrite } from '../app/session.tsx';
import { Empty, List, ListRow, Loaded } from '../ui/index.ts';
import { ListPage, NameLink } from './frame.tsx';
import { LIVE } from './queries.ts';
import { ScheduleDialog } from './schedule-dialog.tsx';
import { RowBadges } from './status.tsx';
import { useStrings } from './strings.ts';
import { useDescribeTiming } from './timing.tsx';

export default function SchedulesPage(): ReactNode {
  const [t, format, describe] = [useStrings().schedules, useFormat(), useDescribeTiming()];
  const schedules = useRead('schedules.list', [], LIVE);
  const [adding, setAdding] = useState(false);
  const empty = (
    <Empty icon={CalendarClock} title={t.none}>
      {t.noneAbout}
    </Empty>
  );
  return (
    <ListPage tab="schedules" onAdd={useCanWrite() ? () => setAdding(true) : undefined}>
      <Loaded query={schedules} empty={empty}>
        {(all) => (
          <List>
            {all.map((schedule) => {
              const { id, definition, nextAt, ownerName } = schedule;
              const detail = [describe(definition), nextAt && `${t.next} ${format.relative(nextAt)}`, ownerName];
              return (
                <ListRow
                  key={id}
                  title={<NameLink tab="schedules" of={schedule} />}
                  detail={detail.filter(Boolean).join(' · ')}
                >
                  <RowBadges of={schedule} />
                </ListRow>
              );
            })}
          </List>
        )}
      </Loaded>
      {adding && <ScheduleDialog onClose={() => setAdding(false)} />}
    </ListPage>
  );
}
