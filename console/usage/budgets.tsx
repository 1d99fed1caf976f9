import type { ReactNode } from 'react';
import type { BudgetScope, Budgets as AllBudgets, BudgetUnit, WorkspaceBudget } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { Field, Input, Loaded, Section, SettingForm, type ReadField } from '../ui/index.ts';
import { useAmounts } from './amounts.ts';
import { useStrings } from './strings.ts';

type Level = 'workspace' | 'organization';

const FIELDS: Record<Level, [keyof WorkspaceBudget, BudgetScope, BudgetUnit][]> = {
  workspace: [
    ['runTokens', 'run', 'tokens'],
    ['runDollars', 'run', 'dollars'],
    ['memberMonthlyTokens', 'member', 'tokens'],
    ['memberMonthlyDollars', 'member', 'dollars'],
    ['monthlyTokens', 'workspace', 'tokens'],
    ['monthlyDollars', 'workspace', 'dollars'],
  ],
  organization: [
    ['monthlyTokens', 'organization', 'tokens'],
    ['monthlyDollars', 'organization', 'dollars'],
  ],
};

export function Budgets({ rights }: { rights: Record<Level, boolean> }): ReactNode {
  const t = useStrings();
  const budgets = useRead('usage.budgets');
  return (
    <Section title={t.budgets} description={t.budgetsAbout}>
      <Loaded query={budgets}>
        {(data) =>
          (['workspace', 'organization'] as const).map((level) => (
            <BudgetForm key={level} level={level} budgets={data} editable={rights[level]} />
          ))
        }
      </Loaded>
    </Section>
  );
}

function BudgetForm({ level, budgets, editable }: { level: Level; budgets: AllBudgets; editable: boolean }): ReactNode {
  const [t, { usedOfAllowed }] = [useStrings(), useAmounts()];
  const read = (text: ReadField): WorkspaceBudget =>
    Object.fromEntries(FIELDS[level].flatMap(([name]) => (text(name) ? [[name, Number(text(name))]] : [])));
  const send = level === 'workspace' ? client.usage.setWorkspaceBudget : client.usage.setOrganizationBudget;
  return (
    <SettingForm label={t.holders[level]} saved={budgets[level]} read={read} send={send} editable={editable}>
      {(budget: WorkspaceBudget) => (
        <fieldset disabled={!editable} className="grid min-w-0 gap-4 sm:grid-cols-2">
          {FIELDS[level].map(([name, scope, unit]) => {
            const state = budgets.thisMonth.find((one) => one.scope === scope && one.unit === unit);
            return (
              <Field key={name} label={`${t.holders[scope]} (${t.units[unit]})`} hint={state && usedOfAllowed(state)}>
                <Input
                  name={name}
                  type="number"
                  min={0}
                  step={unit === 'tokens' ? 1 : 'any'}
                  defaultValue={budget[name]}
                />
              </Field>
            );
          })}
        </fieldset>
      )}
    </SettingForm>
  );
}
