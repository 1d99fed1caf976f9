import type { ReactNode } from 'react';
import type { InstallScope } from '../../client/index.ts';
import { Field, Select } from '../ui/index.ts';
import { useStrings } from './strings.ts';

export function ScopeField({ scopes }: { scopes: InstallScope[] }): ReactNode {
  const t = useStrings();
  return (
    <Field label={t.scope}>
      <Select name="scope" options={t.scopes} values={scopes} />
    </Field>
  );
}
