import { Cpu } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Effort, ModelChoice } from '../../client/index.ts';
import { client } from '../app/client.ts';
import type { Fields } from '../app/merge.ts';
import { useRead } from '../app/queries.ts';
import { DialogButton, EditDialog, Field, Select, type ReadField } from '../ui/index.ts';
import { useStrings } from './strings.ts';

/** Those that the workspace may use. */
export function useModels(): string[] {
  const { data = [] } = useRead('models.list');
  return data.filter(({ allowed }) => allowed).map(({ model }) => model);
}

export function ModelField({ label, name, value }: { label: string; name: string; value?: string }): ReactNode {
  const t = useStrings();
  const options = new Set([...(value ? [value] : []), ...useModels()]);
  return (
    <Field label={label}>
      <Select name={name} defaultValue={value} values={[...options]}>
        <option value="">{t.automatic}</option>
      </Select>
    </Field>
  );
}

export function EffortField({ value }: { value?: Effort }): ReactNode {
  const t = useStrings();
  return (
    <Field label={t.effort}>
      <Select name="effort" defaultValue={value} options={{ '': t.automatic, ...t.efforts }} />
    </Field>
  );
}

export function ChoiceFields({ choice }: { choice: ModelChoice }): ReactNode {
  const t = useStrings();
  return (
    <>
      <ModelField label={t.model} name="model" value={choice.model} />
      <EffortField value={choice.effort} />
    </>
  );
}

export function readChoice(text: ReadField): ModelChoice {
  return { model: text('model') || undefined, effort: (text('effort') || undefined) as Effort | undefined };
}

interface PickerProps {
  choice: ModelChoice;
  onChange: (choice: ModelChoice, seen: Fields | null) => unknown;
}

/** Shown where there is something to choose from. */
export function ModelPicker({ choice, onChange }: PickerProps): ReactNode {
  const t = useStrings();
  if (useModels().length < 2 && !choice.model && !choice.effort) return null;
  const label = <span className="max-w-24 truncate sm:max-w-48">{choice.model ?? t.model}</span>;
  const dialog = (close: () => void): ReactNode => (
    <EditDialog
      title={t.model}
      saved={choice}
      read={readChoice}
      send={async ({ seen, ...chosen }) => onChange(chosen, seen)}
      refresh="models"
      onClose={close}
    >
      <ChoiceFields choice={choice} />
    </EditDialog>
  );
  return <DialogButton size="sm" variant="ghost" icon={Cpu} label={label} dialog={dialog} />;
}

export function ConversationModel({ conversationId }: { conversationId: string }): ReactNode {
  const { data } = useRead('models.choice', [conversationId]);
  const choose: PickerProps['onChange'] = (choice, seen) => client.models.choose(conversationId, { ...choice, seen });
  return data && <ModelPicker choice={data} onChange={choose} />;
}
