// The forms that change shared state. Each names the version that it began with, so that no save undoes another.
import { useState, type ReactNode } from 'react';
import type { Stale } from '../app/queries.ts';
import { useSave, type Send } from '../app/save.ts';
import { useCommonStrings } from '../app/strings.ts';
import { Button } from './button.tsx';
import { FormDialog, type DialogProps } from './dialog.tsx';
import { Form, type ReadField } from './field.tsx';
import { Notice } from './notice.tsx';

interface Editing<Value> {
  /** The body, from the fields. */
  read: (text: ReadField) => Value;
  send: Send<NoInfer<Value>>;
}

interface SettingFormProps<Saved, Value> extends Editing<Value> {
  label: string;
  /** What is stored, in the shape of the body. */
  saved: Saved;
  editable: boolean;
  /** Buttons beside Save. */
  actions?: ReactNode;
  /** Fields with a `name` and a `defaultValue`. */
  children: (shown: Saved) => ReactNode;
}

/** It follows what is stored until the person types. From then on it keeps their draft. */
export function SettingForm<Saved extends object, Value extends object>(
  props: SettingFormProps<Saved, Value>,
): ReactNode {
  const { label, saved, read, send, editable, actions, children } = props;
  const common = useCommonStrings();
  const [draftOf, setDraftOf] = useState<Saved>();
  const [saves, setSaves] = useState(0);
  const seen = draftOf ?? saved;
  const save = useSave(send, { done: common.saved, quiet: true });
  function startAfresh(): void {
    setDraftOf(undefined);
    setSaves(saves + 1);
  }
  return (
    <Form
      aria-label={label}
      onChange={() => setDraftOf(seen)}
      onSubmit={(text) => save.mutate({ seen, mine: read(text) }, { onSuccess: startAfresh })}
    >
      <div key={saves + JSON.stringify(seen)} className="contents">
        {children(seen)}
      </div>
      {save.error && <Notice tone="danger">{save.error.message}</Notice>}
      {editable && (
        <div className="flex gap-2">
          <Button type="submit" variant="primary" busy={save.isPending}>
            {common.save}
          </Button>
          {actions}
        </div>
      )}
    </Form>
  );
}

interface EditDialogProps<Value> extends DialogProps, Editing<Value> {
  /** What is stored, in the shape of the body. Without it, the dialog adds. */
  saved: object | null | undefined;
  action?: string;
  refresh?: Stale;
}

export function EditDialog<Value extends object>(props: EditDialogProps<Value>): ReactNode {
  const { saved, read, send, refresh, ...dialog } = props;
  const [seen] = useState(saved ?? null);
  const save = useSave(send, { quiet: true, refresh });
  return <FormDialog {...dialog} onSubmit={async (text) => save.mutateAsync({ seen, mine: read(text) })} />;
}
