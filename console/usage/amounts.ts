import type { BudgetState, BudgetUnit, UsageTotals } from '../../client/index.ts';
import { usePreferences } from '../app/preferences.tsx';
import { useStrings } from './strings.ts';

interface Amounts {
  amount: (value: number, unit: BudgetUnit) => string;
  /** An unknown price is never shown as zero. */
  cost: (totals: UsageTotals) => string;
  cacheHits: (totals: UsageTotals) => string;
  usedOfAllowed: (budget: BudgetState) => string;
}

export function useAmounts(): Amounts {
  const [t, { locale }] = [useStrings(), usePreferences()];
  const amount = (value: number, unit: BudgetUnit): string =>
    unit === 'tokens'
      ? value.toLocaleString(locale)
      : value.toLocaleString(locale, { style: 'currency', currency: 'USD', maximumFractionDigits: value < 1 ? 4 : 2 });
  return {
    amount,
    cost({ dollars, calls, unpricedCalls }) {
      if (unpricedCalls === 0) return amount(dollars, 'dollars');
      return unpricedCalls === calls ? t.unknown : t.partly(amount(dollars, 'dollars'));
    },
    cacheHits: ({ cachedTokens, inputTokens }) =>
      (cachedTokens / (inputTokens || 1)).toLocaleString(locale, { style: 'percent' }),
    usedOfAllowed: ({ used, allowed, unit }) => t.used(amount(used, unit), amount(allowed, unit)),
  };
}
