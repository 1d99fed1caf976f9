import { useQuery } from '@tanstack/react-query';
import { Pencil } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useAction } from '../app/action.ts';
import { useClient } from '../app/client.tsx';
import { useCommonStrings } from '../app/strings.ts';
import { useModels } from '../models/choice.tsx';
import { Field, FormDialog, IconButton, Input, Section, Table, type Column, type ReadField } from '../ui/index.ts';
import { useStrings } from './strings.ts';

const RATES = ['input', 'cached', 'cacheWrite', 'output'] as const;

export function Prices({ used, editable }: { used: string[]; editable: boolean }): ReactNode {
  const [t, common, client] = [useStrings(), useCommonStrings(), useClient()];
  const { data: prices = [] } = useQuery({ queryKey: ['usage', 'prices'], queryFn: () => client.usage.prices() });
  const [editing, setEditing] = useState('');
  const priceOf = (model: string) => prices.find((price) => price.model === model);
  const save = useAction(
    (text: ReadField) => {
      const optional = (name: string): number | null => (text(name) ? Number(text(name)) : null);
      const rates = { input: Number(text('input')), output: Number(text('output')) };
      return client.usage.setPrice({
        model: editing,
        ...rates,
        cached: optional('cached'),
        cacheWrite: optional('cacheWrite'),
      });
    },
    { refresh: [['usage']], quiet: true },
  );
  // The installation's model is known by name only once it has been called.
  const named = [...useModels(), ...used, ...prices.map(({ model }) => model)].filter((model) => model.includes('/'));
  const edit: Column<string> = {
    header: t.actions,
    cell: (model) => <IconButton icon={Pencil} size="sm" label={t.setPrice(model)} onClick={() => setEditing(model)} />,
  };
  const columns: Column<string>[] = [
    { header: t.groups.model, cell: (model) => model },
    ...RATES.map((rate) => ({
      header: t.rates[rate],
      cell: (model: string) => priceOf(model)?.[rate] ?? priceOf(model)?.input ?? t.unknown,
      optional: rate.startsWith('cache'),
    })),
    ...(editable ? [edit] : []),
  ];
  if (named.length === 0) return null;
  return (
    <Section title={t.prices} description={t.pricesAbout}>
      <Table label={t.prices} columns={columns} rows={[...new Set(named)].sort()} rowKey={(model) => model} />
      {editing && (
        <FormDialog
          title={t.setPrice(editing)}
          action={common.save}
          onSubmit={save.mutateAsync}
          onClose={() => setEditing('')}
        >
          {RATES.map((rate) => (
            <Field key={rate} label={t.rates[rate]}>
              <Input
                name={rate}
                type="number"
                min={0}
                step="any"
                required={!rate.startsWith('cache')}
                defaultValue={priceOf(editing)?.[rate] ?? undefined}
              />
            </Field>
          ))}
        </FormDialog>
      )}
    </Section>
  );
}
