import type { ReactNode } from 'react';
import { useRead } from '../app/queries.ts';
import { rolesInForce } from './queries.ts';
import { useStrings } from './strings.ts';

/** Who leads a new conversation. */
export function RolePicker({
  value = 'general',
  onChange,
}: {
  value?: string;
  onChange: (role: string) => void;
}): ReactNode {
  const t = useStrings();
  const { data } = useRead('agent.settings');
  if (!data) return null;
  return (
    <select
      aria-label={t.role}
      value={value}
      onChange={({ target }) => onChange(target.value)}
      className="h-8 max-w-40 rounded-lg bg-raised px-1.5 text-faint hover:bg-hover hover:text-ink"
    >
      {rolesInForce(data).map(({ name, description }) => (
        <option key={name} title={description}>
          {name}
        </option>
      ))}
    </select>
  );
}
