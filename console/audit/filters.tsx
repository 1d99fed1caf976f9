import { useId, type ReactNode } from 'react';
import type { AuditFilter } from '../../client/index.ts';
import { useEveryMember, useIsOrganizationAdmin } from '../app/session.tsx';
import { Field, Input, Select } from '../ui/index.ts';
import { useStrings } from './strings.ts';

const SUBJECTS = [
  'approval',
  'policy',
  'network',
  'network.refused',
  'secret',
  'secret.used',
  'member',
  'key',
  'share',
];

export function Filters({ onChange }: { onChange: (change: Partial<AuditFilter>) => void }): ReactNode {
  const [t, { data: members = [] }, subjects] = [useStrings(), useEveryMember(), useId()];
  const readsOrganization = useIsOrganizationAdmin();
  const setting = (name: keyof AuditFilter, read = (text: string): string | undefined => text) => ({
    onChange: ({ target: { value } }: { target: { value: string } }) =>
      onChange({ [name]: value.trim() ? read(value.trim()) : undefined }),
  });
  return (
    <div className="grid grid-cols-2 gap-3 md:grid-cols-3">
      <Field label={t.action}>
        <Input type="search" list={subjects} autoCapitalize="none" {...setting('action')} />
      </Field>
      <datalist id={subjects}>
        {SUBJECTS.map((subject) => (
          <option key={subject} value={subject} />
        ))}
      </datalist>
      <Field label={t.target}>
        <Input type="search" {...setting('target')} />
      </Field>
      <Field label={t.since}>
        <Input type="date" {...setting('since', (date) => startOfDay(date, 0))} />
      </Field>
      <Field label={t.until}>
        <Input type="date" {...setting('until', (date) => startOfDay(date, 1))} />
      </Field>
      <Field label={t.person}>
        <Select {...setting('userId')}>
          <option value="">{t.anyone}</option>
          {members.map(({ userId, name }) => (
            <option key={userId} value={userId}>
              {name}
            </option>
          ))}
        </Select>
      </Field>
      {readsOrganization && (
        <Field label={t.scope}>
          <Select {...setting('scope')} options={t.scopes} />
        </Field>
      )}
    </div>
  );
}

/** In the reader's own time zone, as the table shows times. */
function startOfDay(date: string, daysLater: number): string | undefined {
  const start = new Date(`${date}T00:00`);
  start.setDate(start.getDate() + daysLater);
  return Number.isNaN(start.getTime()) ? undefined : start.toISOString();
}
