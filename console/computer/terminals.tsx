import { Plus, SquareTerminal, Trash2 } from 'lucide-react';
import { lazy, Suspense, useState, type ReactNode } from 'react';
import type { Terminal } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { keyOf, queries, useRead } from '../app/queries.ts';
import { Button, Empty, IconButton, Loaded, Loading, Segments } from '../ui/index.ts';
import { useStrings } from './strings.ts';

const Screen = lazy(() => import('./screen.tsx'));

export default function Terminals({ sandboxId }: { sandboxId: string }): ReactNode {
  const t = useStrings();
  const terminals = useRead('terminals.list', [sandboxId]);
  const [chosenId, choose] = useState<string>();
  const forget = (id: string): void =>
    void queries.setQueryData<Terminal[]>(keyOf('terminals.list', sandboxId), (known) =>
      known?.filter((each) => each.id !== id),
    );
  const open = useAction(() => client.terminals.open(sandboxId), {
    refresh: ['terminals'],
    onSuccess: ({ id }) => choose(id),
  });
  const close = useAction((id: string) => client.terminals.close(id), { onSuccess: (_, id) => forget(id) });
  const all = terminals.data ?? [];
  const shown = all.find(({ id }) => id === chosenId) ?? all.at(-1);

  const start = (
    <Button variant="primary" busy={open.isPending} onClick={() => open.mutate()}>
      {t.openTerminal}
    </Button>
  );
  const empty = (
    <Empty icon={SquareTerminal} title={t.noTerminals} action={start}>
      {t.aboutTerminals}
    </Empty>
  );
  return (
    <Loaded query={terminals} empty={empty}>
      {() =>
        shown && (
          <>
            <div className="flex h-11 shrink-0 items-center gap-1 border-b px-3">
              <Segments
                label={t.terminals}
                options={Object.fromEntries(all.map(({ id }, index) => [id, t.shell(index + 1)]))}
                value={shown.id}
                onChange={choose}
                className="text-xs"
              />
              <IconButton icon={Plus} label={t.newTerminal} disabled={open.isPending} onClick={() => open.mutate()} />
              <span className="flex-1 truncate px-1 text-end text-xs text-faint pointer-coarse:invisible">
                {t.leaveTerminal}
              </span>
              <IconButton icon={Trash2} label={t.closeTerminal} onClick={() => close.mutate(shown.id)} />
            </div>
            <Suspense fallback={<Loading />}>
              <Screen key={shown.id} id={shown.id} onEnd={() => forget(shown.id)} />
            </Suspense>
          </>
        )
      }
    </Loaded>
  );
}
