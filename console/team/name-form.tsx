import { useState, type ReactNode } from 'react';
import { useAction } from '../app/action.ts';
import { useCommonStrings } from '../app/strings.ts';
import { Button, Field, Form, Input } from '../ui/index.ts';

interface NameFormProps {
  label: string;
  name: string;
  disabled?: boolean;
  rename: (name: string) => Promise<unknown>;
}

export function NameForm({ label, name, disabled, rename }: NameFormProps): ReactNode {
  const common = useCommonStrings();
  const [draft, setDraft] = useState(name);
  const save = useAction(rename, { refresh: ['account.me', 'members'], done: common.saved });
  return (
    <Form onSubmit={() => save.mutate(draft)} className="flex max-w-md items-end gap-2">
      <Field label={label} className="min-w-0 flex-1">
        <Input required maxLength={100} disabled={disabled} value={draft} onChange={(e) => setDraft(e.target.value)} />
      </Field>
      {!disabled && (
        <Button type="submit" busy={save.isPending} disabled={draft.trim() === name}>
          {common.save}
        </Button>
      )}
    </Form>
  );
}
