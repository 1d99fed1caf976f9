import type { ReactNode } from 'react';
import type { ProviderTrial } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import {
  Badge,
  Button,
  Dialog,
  DialogButton,
  Field,
  Form,
  List,
  ListRow,
  Notice,
  Select,
  type ReadField,
} from '../ui/index.ts';
import { useStrings } from './strings.ts';

const TONES = { passed: 'success', failed: 'danger', not_applicable: 'neutral' } as const;

interface Props {
  /** `default` for the installation's model. */
  providerId: string;
  name: string;
  models?: string[];
  label: string;
}

/** It starts on a second press, since it spends tokens and a provider may have several models. */
export function TrialButton({ providerId, name, models = [], label }: Props): ReactNode {
  const t = useStrings();
  const trial = useAction((text: ReadField) => client.models.testProvider(providerId, text('model') || undefined), {
    quiet: true,
  });
  const dialog = (close: () => void): ReactNode => (
    <Dialog wide title={t.trialOf(name)} description={t.trialAbout} onClose={close}>
      <Form onSubmit={trial.mutate}>
        {models.length > 1 && (
          <Field label={t.model}>
            <Select name="model" values={models} />
          </Field>
        )}
        {trial.error && <Notice tone="danger">{trial.error.message}</Notice>}
        {trial.data && <Results trial={trial.data} />}
        <Button type="submit" variant="primary" busy={trial.isPending} className="justify-self-start">
          {t.startTrial}
        </Button>
      </Form>
    </Dialog>
  );
  return <DialogButton size="sm" label={label} dialog={dialog} />;
}

function Results({ trial: { model, checks, usage } }: { trial: ProviderTrial }): ReactNode {
  const t = useStrings();
  return (
    <div role="status" className="grid grid-cols-1 gap-2">
      <List>
        {checks.map(({ name, outcome, detail }) => (
          <ListRow key={name} title={t.checks[name]} detail={detail}>
            <Badge tone={TONES[outcome]}>{t.outcomes[outcome]}</Badge>
          </ListRow>
        ))}
      </List>
      <p className="text-xs text-faint">{t.trialUsed(model, usage.inputTokens, usage.outputTokens)}</p>
    </div>
  );
}
