import type { ComponentProps, ReactNode } from 'react';
import type { PolicyAction } from '../../client/index.ts';
import { Badge, Options, Select, type Tone } from '../ui/index.ts';
import { useStrings } from './strings.ts';

const TONES: Record<PolicyAction, Tone> = { allow: 'success', confirm: 'warning', deny: 'danger' };

export function ActionBadge({ action }: { action: PolicyAction }): ReactNode {
  return <Badge tone={TONES[action]}>{useStrings().actions[action]}</Badge>;
}

type ActionSelectProps = Omit<ComponentProps<'select'>, 'onChange'> & { onChange: (action: PolicyAction) => void };

export function ActionSelect({ onChange, ...rest }: ActionSelectProps): ReactNode {
  return (
    <Select {...rest} onChange={({ target }) => onChange(target.value as PolicyAction)}>
      <Options names={useStrings().actions} />
    </Select>
  );
}
