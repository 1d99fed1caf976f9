import { useLocation, useParams } from '@tanstack/react-router';
import { Download } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { WholeDocument } from '../../client/index.ts';
import { locate } from '../../contracts/places.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { nameOf as lastNameOf, saveFile } from '../app/files.ts';
import { useFormat } from '../app/format.ts';
import { useRead } from '../app/queries.ts';
import { useCanWrite, useMemberNames } from '../app/session.tsx';
import { Button, Loaded, Notice, Page, Segments, Select } from '../ui/index.ts';
import { DocumentText } from './document-text.tsx';
import { Original, viewOf } from './original.tsx';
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
  const { name = t.knowledge, original, notes } = document.data ?? {};
  const download = useAction(() =>
    saveFile(client.knowledge.download(id, earlier), lastNameOf(original?.name ?? name)),
  );
  const actions = (
    <>
      {versions.length > 1 && (
        <div>
          <Select aria-label={t.history} value={earlier ?? ''} onChoose={(one) => setEarlier(Number(one) || undefined)}>
            {versions.map(({ version, memberId, createdAt }, index) => (
              <option key={version} value={index === 0 ? '' : version}>
                {[t.documentVersion(version), nameOf(memberId), format.dateTime(createdAt)].join(' · ')}
              </option>
            ))}
          </Select>
        </div>
      )}
      <Button icon={Download} busy={download.isPending} disabled={!document.data} onClick={() => download.mutate()}>
        {t.download}
      </Button>
    </>
  );
  const restoreButton = canWrite && earlier && (
    <Button size="sm" busy={restore.isPending} onClick={() => restore.mutate(earlier)}>
      {t.restore}
    </Button>
  );
  return (
    <Page title={name} description={notes?.join(' ')} actions={actions}>
      {earlier && <Notice action={restoreButton}>{t.earlierVersion}</Notice>}
      <Loaded query={document}>{(loaded) => <Content key={loaded.version} document={loaded} />}</Loaded>
    </Page>
  );
}

function Content({ document }: { document: WholeDocument }): ReactNode {
  const t = useStrings();
  // The router's own copy is decoded, which would split a sheet's name at its `&`.
  const fragment = useLocation({ select: ({ hash }) => hash && location.hash });
  const target = fragment ? locate(fragment, document) : undefined;
  const place = target === undefined ? undefined : document.parts.findLast(({ from }) => from <= target);
  const [tab, setTab] = useState<'text' | 'original'>('text');
  const view = viewOf(document);
  const isScrolled = Boolean(target);
  const isPlayed = view === 'audio' || view === 'video';
  return (
    <div className="grid grid-cols-1 gap-3">
      {fragment && target === undefined && <Notice tone="warning">{t.placeGone}</Notice>}
      {(view || isScrolled) && (
        <div className="sticky top-0 z-10 flex flex-wrap items-center gap-x-3 gap-y-1 bg-canvas py-2">
          {/* A link to a place scrolls the heading away. */}
          {isScrolled && <p className="min-w-0 flex-1 truncate font-medium">{document.name}</p>}
          {isPlayed && <Original document={document} place={place} />}
          {view && !isPlayed && <Segments label={t.show} options={t.views} value={tab} onChange={setTab} />}
        </div>
      )}
      {tab === 'text' ? (
        <DocumentText key={target} document={document} target={target} />
      ) : (
        <Original document={document} place={place} />
      )}
    </div>
  );
}
