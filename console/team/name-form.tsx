import { useState, type ReactNode } from 'react';
import type { Fields } from '../app/merge.ts';
import { useSave, type Edit } from '../app/save.ts';
import { useCommonStrings } from '../app/strings.ts';
import { Button, Field, Form, Input } from '../ui/index.ts';

interface NameFormProps {
  label: string;
  name: string;
  disabled?: boolean;
  rename: (name: string, version: { seen: Fields | null }) => Promise<unknown>;
}

export function NameForm({ label, name, disabled, rename }: NameFormProps): ReactNode {
  const common = useCommonStrings();
  const [draft, setDraft] = useState<Edit<{ name: string }>>();
  const save = useSave<{ name: string }>((body) => rename(body.name, { seen: body.seen }), { done: common.saved });
  const shown = draft?.mine.name ?? name;
  return (
    <Form
      onSubmit={() => draft && save.mutate(draft, { onSuccess: () => setDraft(undefined) })}
      className="flex max-w-md items-end gap-2"
    >
      <Field label={label} className="min-w-0 flex-1">
        <Input
          required
          maxLength={100}
          disabled={disabled}
          value={shown}
          onChange={({ target }) => setDraft({ seen: draft?.seen ?? { name }, mine: { name: target.value } })}
        />
      </Field>
      {!disabled && (
        <Button type="submit" busy={save.isPending} disabled={shown.trim() === name}>
          {common.save}
        </Button>
      )}
    </Form>
  );
}
