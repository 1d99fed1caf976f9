import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { BudgetScope, Budgets as AllBudgets, BudgetUnit, WorkspaceBudget } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { useClient } from '../app/client.tsx';
import { useCommonStrings } from '../app/strings.ts';
import { Button, Field, Form, Input, Loaded, Section, type ReadField } from '../ui/index.ts';
import { useAmounts } from './amounts.ts';
import { useStrings } from './strings.ts';

type Level = 'workspace' | 'organization';
type Rights = Record<Level, boolean>;

const FIELDS: [Level, keyof WorkspaceBudget, BudgetScope, BudgetUnit][] = [
  ['workspace', 'runTokens', 'run', 'tokens'],
  ['workspace', 'runDollars', 'run', 'dollars'],
  ['workspace', 'memberMonthlyTokens', 'member', 'tokens'],
  ['workspace', 'memberMonthlyDollars', 'member', 'dollars'],
  ['workspace', 'monthlyTokens', 'workspace', 'tokens'],
  ['workspace', 'monthlyDollars', 'workspace', 'dollars'],
  ['organization', 'monthlyTokens', 'organization', 'tokens'],
  ['organization', 'monthlyDollars', 'organization', 'dollars'],
];

export function Budgets({ rights }: { rights: Rights }): ReactNode {
  const [t, client] = [useStrings(), useClient()];
  const budgets = useQuery({ queryKey: ['usage', 'budgets'], queryFn: () => client.usage.budgets() });
  return (
    <Section title={t.budgets} description={t.budgetsAbout}>
      <Loaded query={budgets}>{(data) => <BudgetForm budgets={data} rights={rights} />}</Loaded>
    </Section>
  );
}

function BudgetForm({ budgets, rights }: { budgets: AllBudgets; rights: Rights }): ReactNode {
  const [t, common, client, { usedOfAllowed }] = [useStrings(), useCommonStrings(), useClient(), useAmounts()];
  const save = useAction(
    async (text: ReadField) => {
      const entered: Record<Level, WorkspaceBudget> = { workspace: {}, organization: {} };
      for (const [level, name] of FIELDS) if (text(level + name)) entered[level][name] = Number(text(level + name));
      if (rights.workspace) await client.usage.setWorkspaceBudget(entered.workspace);
      if (rights.organization) await client.usage.setOrganizationBudget(entered.organization);
    },
    { refresh: [['usage', 'budgets']], done: common.saved },
  );
  return (
    <Form aria-label={t.budgets} onSubmit={save.mutate}>
      <div className="grid gap-4 sm:grid-cols-2">
        {FIELDS.map(([level, name, scope, unit]) => {
          const state = budgets.thisMonth.find((one) => one.scope === scope && one.unit === unit);
          const budget: WorkspaceBudget = budgets[level];
          return (
            <Field
              key={level + name}
              label={`${t.holders[scope]} (${t.units[unit]})`}
              hint={state && usedOfAllowed(state)}
            >
              <Input
                name={level + name}
                type="number"
                min={0}
                step={unit === 'tokens' ? 1 : 'any'}
                disabled={!rights[level]}
                defaultValue={budget[name]}
              />
            </Field>
          );
        })}
      </div>
      {(rights.workspace || rights.organization) && (
        <Button type="submit" variant="primary" busy={save.isPending} className="justify-self-start">
          {common.save}
        </Button>
      )}
    </Form>
  );
}
