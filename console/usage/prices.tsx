import { Pencil } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ModelFacts, Price } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useRead, type Stale } from '../app/queries.ts';
import { useFactStrings } from '../models/fact-strings.ts';
import { Button, EditDialog, Field, IconButton, Input, Section, Table } from '../ui/index.ts';
import type { Column, ReadField } from '../ui/index.ts';
import { useStrings } from './strings.ts';

const RATES = ['input', 'cached', 'cacheWrite', 'output'] as const;

export function Prices({ used, editable }: { used: string[]; editable: boolean }): ReactNode {
  const [t, { sources }] = [useStrings(), useFactStrings()];
  const { data: set = [] } = useRead('usage.prices');
  const { data: facts = [] } = useRead('models.facts');
  const [editing, setEditing] = useState('');
  // Calls to a model that is no longer offered can still be priced.
  const prices = new Map<string, ModelFacts['price']>([
    ...used.map((model) => [model, null] as const),
    ...facts.map(({ model, price }) => [model, price] as const),
    ...set.map(({ model, ...value }) => [model, { value, source: 'admin' }] as const),
  ]);
  const rows = [...prices.keys()].filter((model) => model.includes('/')).sort();
  const edit: Column<string> = {
    header: t.actions,
    cell: (model) => <IconButton icon={Pencil} size="sm" label={t.setPrice(model)} onClick={() => setEditing(model)} />,
  };
  const columns: Column<string>[] = [
    {
      header: t.groups.model,
      cell: (model) => (
        <>
          {model}
          {prices.get(model)?.value.tiers?.map(({ above, input, output }) => (
            <div key={above} className="text-xs text-faint">
              {t.tier(above.toLocaleString(), input, output)}
            </div>
          ))}
        </>
      ),
    },
    ...RATES.map((rate) => ({
      header: t.rates[rate],
      cell: (model: string) => prices.get(model)?.value[rate] ?? prices.get(model)?.value.input ?? t.unknown,
      optional: rate.startsWith('cache'),
    })),
    {
      header: t.source,
      cell(model) {
        const price = prices.get(model);
        return price && sources[price.source];
      },
      optional: true,
    },
    ...(editable ? [edit] : []),
  ];
  if (rows.length === 0) return null;
  return (
    <Section title={t.prices} description={t.pricesAbout}>
      <Table label={t.prices} columns={columns} rows={rows} rowKey={(model) => model} />
      {editing && <PriceDialog model={editing} price={prices.get(editing) ?? null} onClose={() => setEditing('')} />}
    </Section>
  );
}

type PriceDialogProps = Pick<ModelFacts, 'model' | 'price'> & { onClose: () => void };

export function PriceDialog({ model, price, onClose }: PriceDialogProps): ReactNode {
  const t = useStrings();
  const refresh: Stale[] = ['usage', 'models.facts'];
  function read(text: ReadField): Price {
    const optional = (name: string): number | null => (text(name) ? Number(text(name)) : null);
    const rates = { input: Number(text('input')), output: Number(text('output')) };
    return { model, ...rates, cached: optional('cached'), cacheWrite: optional('cacheWrite') };
  }
  const reset = useAction(() => client.usage.removePrice(model), { refresh, onSuccess: onClose });
  return (
    <EditDialog
      title={t.setPrice(model)}
      description={t.priceAbout}
      saved={price?.source === 'admin' ? { model, ...price.value } : null}
      read={read}
      send={client.usage.setPrice}
      onClose={onClose}
    >
      {RATES.map((rate) => (
        <Field key={rate} label={t.rates[rate]}>
          <Input
            name={rate}
            type="number"
            min={0}
            step="any"
            required={!rate.startsWith('cache')}
            defaultValue={price?.value[rate] ?? undefined}
          />
        </Field>
      ))}
      {price?.source === 'admin' && (
        <Button size="sm" busy={reset.isPending} onClick={() => reset.mutate()} className="justify-self-start">
          {t.resetPrice}
        </Button>
      )}
    </EditDialog>
  );
}
