import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Fact, ModelFacts } from '../../client/index.ts';
import { useRead } from '../app/queries.ts';
import { useFactStrings } from './fact-strings.ts';

export function useFacts(): UseQueryResult<ModelFacts[]> {
  return useRead('models.facts');
}

/** A figure, and under it where it came from. */
export function Sourced<Value>({
  fact,
  say,
}: {
  fact: Fact<Value> | null;
  say: (value: Value) => ReactNode;
}): ReactNode {
  const t = useFactStrings();
  if (!fact) return <span className="text-faint">{t.unknown}</span>;
  return (
    <>
      <div className="whitespace-nowrap">{say(fact.value)}</div>
      <div className="text-xs text-faint">{t.sources[fact.source]}</div>
    </>
  );
}
