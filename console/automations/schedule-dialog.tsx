import { useState, type ReactNode } from 'react';
import type { CatchUp, Overlap, Schedule } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { useClient } from '../app/client.tsx';
import { useCommonStrings } from '../app/strings.ts';
import { Field, FormDialog, Input, Textarea, type ReadField } from '../ui/index.ts';
import { REFRESH } from './queries.ts';
import { useStrings } from './strings.ts';
import { Choice, readTask, TaskOptions } from './task-fields.tsx';
import { initialTiming, TimingFields } from './timing.tsx';

/** Without a schedule, it adds one. */
export function ScheduleDialog({ schedule, onClose }: { schedule?: Schedule; onClose: () => void }): ReactNode {
  const [t, common, { schedules }] = [useStrings(), useCommonStrings(), useClient()];
  const old = schedule?.definition;
  const [timing, setTiming] = useState(() => initialTiming(old));
  const save = useAction(
    (text: ReadField) => {
      const policies = { catchUp: text('catchUp') as CatchUp, overlap: text('overlap') as Overlap };
      const definition = { ...readTask(text), ...timing, ...policies };
      return schedule ? schedules.change(schedule.id, definition) : schedules.create(definition);
    },
    { ...REFRESH, quiet: true },
  );
  return (
    <FormDialog
      wide
      title={schedule?.name ?? t.schedules.add}
      action={common.save}
      onSubmit={save.mutateAsync}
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
    </FormDialog>
  );
}
