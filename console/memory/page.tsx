import { useQuery } from '@tanstack/react-query';
import { useNavigate, useParams } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { client } from '../app/client.ts';
import { keyOf } from '../app/queries.ts';
import { useSave } from '../app/save.ts';
import { Button, List, Loaded, Page, Section } from '../ui/index.ts';
import { useWritableScopes } from './queries.ts';
import { MemoryRow, Wording } from './row.tsx';
import { useStrings } from './strings.ts';

export default function MemoryPage(): ReactNode {
  const [t, navigate] = [useStrings(), useNavigate()];
  const { memoryId } = useParams({ from: '/shell/memory/$memoryId' });
  const found = useQuery({
    queryKey: keyOf('memory', memoryId),
    queryFn: async () => ({
      memory: await client.memory.get(memoryId),
      versions: await client.memory.versions(memoryId),
    }),
  });
  const scopes = useWritableScopes();
  const restore = useSave<{ text: string }>((body) => client.memory.change(memoryId, body));
  return (
    <Page title={t.memory}>
      <Loaded query={found}>
        {({ memory, versions: [, ...earlier] }) => (
          <>
            <List>
              <MemoryRow memory={memory} onDeleted={() => navigate({ to: '/memory' })} />
            </List>
            {earlier.length > 0 && (
              <Section title={t.history}>
                <List>
                  {earlier.map((version) => (
                    <li key={version.version} className="flex items-center gap-3 px-4 py-3">
                      <Wording version={version} />
                      {scopes.includes(memory.scope) && (
                        <Button
                          size="sm"
                          busy={restore.isPending}
                          onClick={() => restore.mutate({ seen: { text: memory.text }, mine: { text: version.text } })}
                        >
                          {t.restore}
                        </Button>
                      )}
                    </li>
                  ))}
                </List>
              </Section>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
