import type { ReactNode } from 'react';
import type { InstallScope } from '../../client/index.ts';
import { useScopeRights } from '../app/session.tsx';
import { Field, Select } from '../ui/index.ts';
import { useStrings } from './strings.ts';

/** Those that this member may install into. */
export function useScopes(): InstallScope[] {
  const rights = useScopeRights();
  return (Object.keys(rights) as InstallScope[]).filter((scope) => rights[scope]);
}

export function ScopeField({ scopes }: { scopes: InstallScope[] }): ReactNode {
  const t = useStrings();
  return (
    <Field label={t.scope}>
      <Select name="scope" options={t.scopes} values={scopes} />
    </Field>
  );
}
