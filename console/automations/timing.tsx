import { keepPreviousData, useQuery } from '@tanstack/react-query';
import cronstrue from 'cronstrue';
import 'cronstrue/locales/zh_CN.js';
import type { ReactNode } from 'react';
import type { Timing } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { usePreferences } from '../app/preferences.tsx';
import { Field, Input, LITERAL, Segments } from '../ui/index.ts';
import { useStrings } from './strings.ts';

const EXAMPLES = { cron: '0 9 * * 1-5', every: '1h', at: '' };

export function initialTiming(timing: Timing | undefined): Timing {
  const { cron, every, at, timezone } = timing ?? {
    cron: EXAMPLES.cron,
    timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
  return { cron, every, at, timezone };
}

export function useDescribeTiming(): (timing: Timing) => string {
  const [t, { language }] = [useStrings(), usePreferences()];
  const options = { locale: language === 'zh' ? 'zh_CN' : 'en', use24HourTimeFormat: true };
  return ({ cron, every, at = '', timezone }) => {
    if (every) return t.schedules.everyOf(every);
    try {
      return `${cron ? cronstrue.toString(cron, options) : at.replace('T', ' ')} (${timezone})`;
    } catch {
      return `${cron} (${timezone})`;
    }
  };
}

export function TimingFields({ timing, onChange }: { timing: Timing; onChange: (timing: Timing) => void }): ReactNode {
  const t = useStrings().schedules;
  const kind = (['every', 'at'] as const).find((one) => timing[one] !== undefined) ?? 'cron';
  const { timezone } = timing;
  // A picker cannot show a time that has an offset.
  const isPickable = kind === 'at' && /^(.{10}T\d\d:\d\d)?$/.test(timing.at ?? '');
  return (
    <>
      <Segments
        label={t.when}
        options={t.kinds}
        value={kind}
        onChange={(next) => onChange({ timezone, [next]: EXAMPLES[next] })}
      />
      <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
        <Field label={t.labels[kind]} hint={t.hints[kind]}>
          <Input
            required
            type={isPickable ? 'datetime-local' : 'text'}
            value={timing[kind]}
            onChange={({ target }) => onChange({ timezone, [kind]: target.value })}
            {...LITERAL}
          />
        </Field>
        <Field label={t.timezone}>
          <Input
            required
            list="zones"
            value={timezone}
            onChange={({ target }) => onChange({ ...timing, timezone: target.value })}
            {...LITERAL}
          />
          <datalist id="zones">
            {['UTC', ...Intl.supportedValuesOf('timeZone')].map((zone) => (
              <option key={zone} value={zone} />
            ))}
          </datalist>
        </Field>
      </div>
      {timing[kind] && <Preview timing={timing} />}
    </>
  );
}

function Preview({ timing }: { timing: Timing }): ReactNode {
  const [t, { locale }, describe] = [useStrings(), usePreferences(), useDescribeTiming()];
  const { data, error } = useQuery({
    queryKey: ['timing-preview', timing],
    queryFn: async () => ({ timing, ...(await client.schedules.preview({ ...timing, count: 3 })) }),
    placeholderData: keepPreviousData,
  });
  const style = { dateStyle: 'full', timeStyle: 'short', timeZone: data?.timing.timezone } as const;
  return (
    <div
      role="status"
      aria-label={t.schedules.next}
      className="min-h-23 rounded-lg bg-hover px-3 py-2.5 text-xs text-soft"
    >
      {error ? (
        error.message
      ) : (
        <>
          <p className="mb-1 font-medium">{data && describe(data.timing)}</p>
          {data?.times.map((time) => (
            <p key={time}>{new Date(time).toLocaleString(locale, style)}</p>
          ))}
        </>
      )}
    </div>
  );
}
