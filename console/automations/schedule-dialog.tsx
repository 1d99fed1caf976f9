import { useState, type ReactNode } from 'react';
import type { CatchUp, Overlap, Schedule, ScheduleInput } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { EditDialog, Field, Input, Textarea, type ReadField } from '../ui/index.ts';
import { useStrings } from './strings.ts';
import { Choice, readTask, TaskOptions } from './task-fields.tsx';
import { initialTiming, TimingFields } from './timing.tsx';

/** Without a schedule, it adds one. */
export function ScheduleDialog({ schedule, onClose }: { schedule?: Schedule; onClose: () => void }): ReactNode {
  const t = useStrings();
  const old = schedule?.definition;
  const [timing, setTiming] = useState(() => initialTiming(old));
  const read = (text: ReadField): ScheduleInput => ({
    ...readTask(text),
    ...timing,
    catchUp: text('catchUp') as CatchUp,
    overlap: text('overlap') as Overlap,
  });
  return (
    <EditDialog
      wide
      title={schedule?.name ?? t.schedules.add}
      saved={old}
      read={read}
      send={({ seen, ...body }) =>
        schedule ? client.schedules.change(schedule.id, { ...body, seen }) : client.schedules.create(body)
      }
      onClose={onClose}
    >
      <Field label={t.name}>
        <Input name="name" required autoComplete="off" defaultValue={old?.name} />
      </Field>
      <Field label={t.prompt} hint={t.schedules.promptHint}>
        <Textarea name="prompt" required defaultValue={old?.prompt} />
      </Field>
      <TimingFields timing={timing} onChange={setTiming} />
      <TaskOptions task={old}>
        <Choice label={t.overlap} name="overlap" value={old?.overlap} options={t.overlaps} />
        <Choice label={t.schedules.catchUp} name="catchUp" value={old?.catchUp} options={t.schedules.catchUps} />
      </TaskOptions>
    </EditDialog>
  );
}
