import type { ReactNode } from 'react';
import type { ModelProvider } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { Button, Field, Form, Select, type ReadField } from '../ui/index.ts';
import { useStrings } from './strings.ts';

export function DefaultModelForm({ providers }: { providers: ModelProvider[] }): ReactNode {
  const t = useStrings();
  const refs = providers.flatMap(({ name, models }) => models.map((model) => `${name}/${model.name}`));
  const owner = providers.find(({ defaultModel }) => defaultModel);
  const chosen = owner ? `${owner.name}/${owner.defaultModel}` : 'default';
  const choose = useAction((text: ReadField) => client.models.setDefault(text('model')), {
    refresh: ['models'],
    done: t.saved,
  });
  return (
    <Form onSubmit={choose.mutate} className="grid items-end gap-3 sm:grid-cols-[1fr_auto]">
      <Field label={t.organizationDefault}>
        <Select key={chosen} name="model" defaultValue={chosen} values={refs}>
          <option value="default">{t.installations}</option>
        </Select>
      </Field>
      <Button type="submit" busy={choose.isPending} className="justify-self-start">
        {t.choose}
      </Button>
    </Form>
  );
}
