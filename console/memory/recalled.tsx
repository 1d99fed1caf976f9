import { Link } from '@tanstack/react-router';
import { Brain } from 'lucide-react';
import type { ReactNode } from 'react';
import { useRead } from '../app/queries.ts';
import { Badge, Disclosure, Loaded } from '../ui/index.ts';
import { useStrings } from './strings.ts';

/** The memories that the answer below was given. */
export function Recalled({ messageId }: { messageId: string }): ReactNode {
  const t = useStrings();
  return (
    <Disclosure icon={Brain} summary={<span className="truncate">{t.recalled}</span>}>
      <div className="ms-2 border-s-2 ps-4 text-soft">
        <Given messageId={messageId} />
      </div>
    </Disclosure>
  );
}

function Given({ messageId }: { messageId: string }): ReactNode {
  const t = useStrings();
  const given = useRead('memory.recalled', [messageId]);
  return (
    <Loaded query={given} empty={t.recalledGone}>
      {(memories) => (
        <ul className="grid grid-cols-1 gap-1.5">
          {memories.map(({ id, text, scope }) => (
            <li key={id} className="wrap-anywhere">
              <Link to="/memory/$memoryId" params={{ memoryId: id }} className="me-2 hover:underline">
                {text}
              </Link>
              <Badge>{t.scopes[scope]}</Badge>
            </li>
          ))}
        </ul>
      )}
    </Loaded>
  );
}
