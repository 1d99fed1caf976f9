import type { ReactNode } from 'react';
import type { Finding } from '../../client/index.ts';
import { useStrings } from './strings.ts';

export function Findings({ findings }: { findings: Finding[] }): ReactNode {
  const t = useStrings();
  return (
    <ul className="grid gap-0.5">
      {findings.map(({ scope, basis, match, reason, approvers, approvals = 1, barRequester }, index) => {
        const named = basis === 'command' || basis === 'tool' || basis === 'default';
        const terms = [
          approvals > 1 && t.needs(approvals),
          basis !== 'limit' && basis !== 'built-in' && approvers?.join(', '),
          barRequester && t.notRequester,
        ];
        const detail = [reason, ...terms].filter(Boolean).join(' · ');
        return (
          <li key={index} className="wrap-anywhere">
            {named && (
              <>
                {t.scopes[scope]} {basis === 'default' ? t.byDefault : t.rule}{' '}
                <code className="rounded bg-hover px-1 font-mono text-xs">{match}</code>
                {detail && ' · '}
              </>
            )}
            {detail}
          </li>
        );
      })}
    </ul>
  );
}
