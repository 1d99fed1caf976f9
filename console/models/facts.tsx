import { CircleDollarSign, Pencil } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ModelFacts } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { useIsOrganizationAdmin } from '../app/session.tsx';
import { EditDialog, Field, IconButton, Input, Loaded, Section, Select, Table } from '../ui/index.ts';
import type { Column, ReadField } from '../ui/index.ts';
import { PriceDialog } from '../usage/prices.tsx';
import { useStrings as useUsageStrings } from '../usage/strings.ts';
import { useFactStrings } from './fact-strings.ts';
import { Sourced } from './fact.tsx';

const LIMITS = ['contextTokens', 'maxOutputTokens'] as const;
const ABILITIES = ['tools', 'images', 'reasoning'] as const;
const FLAGS = [...ABILITIES, 'small'] as const;

const tokens = (count: number): string => count.toLocaleString();

export function Facts(): ReactNode {
  const [t, facts, isAdmin] = [useFactStrings(), useRead('models.facts'), useIsOrganizationAdmin()];
  const columns: Column<ModelFacts>[] = [
    { header: t.model, cell: ({ model }) => model, className: 'min-w-32 wrap-anywhere' },
    {
      header: t.facts.contextTokens,
      cell: ({ contextTokens, maxInputTokens: input }) => (
        <>
          <Sourced fact={contextTokens} say={tokens} />
          {input && <div className="text-xs whitespace-nowrap text-faint">{t.input(tokens(input.value))}</div>}
        </>
      ),
    },
    {
      header: t.facts.maxOutputTokens,
      cell: (row) => <Sourced fact={row.maxOutputTokens} say={tokens} />,
      optional: true,
    },
    { header: t.abilities, cell: (row) => <Abilities facts={row} />, optional: true },
    {
      header: t.price,
      cell: (row) => <Sourced fact={row.price} say={({ input, output }) => `$${input} / $${output}`} />,
    },
    ...(isAdmin ? [{ header: t.actions, cell: (row: ModelFacts) => <Actions facts={row} /> }] : []),
  ];
  return (
    <Section title={t.title} description={t.about}>
      <Loaded query={facts}>
        {(rows) => <Table label={t.title} columns={columns} rows={rows} rowKey={({ model }) => model} />}
      </Loaded>
      {isAdmin && <p className="text-xs text-faint">{t.fromSettings}</p>}
    </Section>
  );
}

function Abilities({ facts }: { facts: ModelFacts }): ReactNode {
  const t = useFactStrings();
  return ABILITIES.map((name) => {
    const fact = facts[name];
    return (
      <div key={name} className="text-xs whitespace-nowrap">
        {t.facts[name]}: {fact && (fact.value ? t.yes : t.no)}
        <span className="text-faint">{fact ? ` · ${t.sources[fact.source]}` : t.unknown}</span>
      </div>
    );
  });
}

function Actions({ facts }: { facts: ModelFacts }): ReactNode {
  const [t, usage] = [useFactStrings(), useUsageStrings()];
  const [dialog, setDialog] = useState<'facts' | 'price'>();
  const { model, editable, price } = facts;
  const close = (): void => setDialog(undefined);
  return (
    <div className="flex justify-end">
      {editable && <IconButton icon={Pencil} size="sm" label={t.edit(model)} onClick={() => setDialog('facts')} />}
      {model.includes('/') && (
        <IconButton
          icon={CircleDollarSign}
          size="sm"
          label={usage.setPrice(model)}
          onClick={() => setDialog('price')}
        />
      )}
      {dialog === 'facts' && <FactsDialog facts={facts} onClose={close} />}
      {dialog === 'price' && <PriceDialog model={model} price={price} onClose={close} />}
    </div>
  );
}

function FactsDialog({ facts, onClose }: { facts: ModelFacts; onClose: () => void }): ReactNode {
  const t = useFactStrings();
  const read = (text: ReadField): object => ({
    ...Object.fromEntries(LIMITS.map((name) => [name, text(name) ? Number(text(name)) : null])),
    ...Object.fromEntries(FLAGS.map((name) => [name, text(name) ? text(name) === 'true' : null])),
  });
  const entered = (name: (typeof LIMITS | typeof FLAGS)[number]): string =>
    facts[name]?.source === 'admin' ? String(facts[name].value) : '';
  const automatic = (name: (typeof LIMITS | typeof FLAGS)[number]): string => {
    const { value } = facts[name] ?? {};
    if (value === undefined || entered(name)) return t.automatic;
    return `${t.automatic} (${typeof value === 'number' ? tokens(value) : value ? t.yes : t.no})`;
  };
  return (
    <EditDialog
      title={t.edit(facts.model)}
      description={t.emptyIsAutomatic}
      saved={read(entered as ReadField)}
      read={read}
      send={(body) => client.models.changeFacts({ model: facts.model, ...body })}
      onClose={onClose}
    >
      <div className="grid gap-4 sm:grid-cols-2">
        {LIMITS.map((name) => (
          <Field key={name} label={t.facts[name]} hint={t.hints[name]}>
            <Input
              name={name}
              type="number"
              min={name === 'contextTokens' ? 1000 : 1}
              placeholder={automatic(name)}
              defaultValue={entered(name)}
            />
          </Field>
        ))}
        {FLAGS.map((name) => (
          <Field key={name} label={t.facts[name]} hint={t.hints[name]}>
            <Select
              name={name}
              defaultValue={entered(name)}
              options={{ '': automatic(name), true: t.yes, false: t.no }}
            />
          </Field>
        ))}
      </div>
    </EditDialog>
  );
}
