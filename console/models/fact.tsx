import type { ReactNode } from 'react';
import type { Fact } from '../../client/index.ts';
import { useFactStrings } from './fact-strings.ts';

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
