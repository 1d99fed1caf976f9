import { useParams } from '@tanstack/react-router';
import { useState, type ReactNode } from 'react';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useFormat } from '../app/format.ts';
import { useRead } from '../app/queries.ts';
import { useCanWrite, useMemberNames } from '../app/session.tsx';
import { Markdown } from '../markdown/markdown.tsx';
import { Button, Loaded, Notice, Page, Select } from '../ui/index.ts';
import { useStrings } from './strings.ts';

export default function DocumentPage(): ReactNode {
  const { documentId } = useParams({ from: '/shell/knowledge/$documentId' });
  return <Document key={documentId} id={documentId} />;
}

function Document({ id }: { id: string }): ReactNode {
  const [t, format] = [useStrings(), useFormat()];
  const [nameOf, canWrite] = [useMemberNames(), useCanWrite()];
  const [earlier, setEarlier] = useState<number>();
  const document = useRead('knowledge.get', [id, earlier]);
  const { data: versions = [] } = useRead('knowledge.versions', [id]);
  const restore = useAction((version: number) => client.knowledge.restore(id, version), {
    refresh: ['knowledge'],
    onSuccess: () => setEarlier(undefined),
  });
  const chooser = versions.length > 1 && (
    <Select aria-label={t.history} value={earlier ?? ''} onChoose={(one) => setEarlier(Number(one) || undefined)}>
      {versions.map(({ version, memberId, createdAt }, index) => (
        <option key={version} value={index === 0 ? '' : version}>
          {[t.documentVersion(version), nameOf(memberId), format.dateTime(createdAt)].join(' · ')}
        </option>
      ))}
    </Select>
  );
  const restoreButton = canWrite && earlier && (
    <Button size="sm" busy={restore.isPending} onClick={() => restore.mutate(earlier)}>
      {t.restore}
    </Button>
  );
  return (
    <Page title={document.data?.name ?? t.knowledge} actions={chooser}>
      {earlier && <Notice action={restoreButton}>{t.earlierVersion}</Notice>}
      <Loaded query={document}>
        {({ name, text }) =>
          /\.(md|markdown)$/i.test(name) ? (
            <Markdown text={text} />
          ) : (
            <p className="whitespace-pre-wrap wrap-anywhere">{text}</p>
          )
        }
      </Loaded>
    </Page>
  );
}
