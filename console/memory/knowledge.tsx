import { Link } from '@tanstack/react-router';
import { Library } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { KnowledgeDocument } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { useFormat } from '../app/format.ts';
import { useRead } from '../app/queries.ts';
import { useCanWrite, useMemberNames } from '../app/session.tsx';
import { DeleteButton, Empty, FileIcon, Input, List, ListRow, Loaded, Page, ShowMore, Time } from '../ui/index.ts';
import { useAddDocuments } from './add-documents.tsx';
import { Imports } from './imports.tsx';
import { useStrings } from './strings.ts';

const PAGE = 100;
const WORTH_FILTERING = 10;

export default function Knowledge(): ReactNode {
  const [t, canWrite, adding] = [useStrings(), useCanWrite(), useAddDocuments()];
  return (
    <Page title={t.knowledge} description={t.knowledgeAbout} actions={canWrite && adding.buttons}>
      <div className="grid grid-cols-1 gap-3">
        {adding.notices}
        {canWrite && <Imports isSending={adding.isSending} />}
        <Loaded query={useRead('knowledge.list')} icon={Library} none={t.noDocuments} hint={t.noDocumentsAbout}>
          {(documents) => <Documents documents={documents} />}
        </Loaded>
      </div>
    </Page>
  );
}

function Documents({ documents }: { documents: KnowledgeDocument[] }): ReactNode {
  const t = useStrings();
  const [filter, setFilter] = useState('');
  const [shown, setShown] = useState(PAGE);
  const found = documents.filter(({ name }) => name.toLowerCase().includes(filter.trim().toLowerCase()));
  const fetchNextPage = (): void => setShown(shown + PAGE);
  return (
    <>
      {(documents.length > WORTH_FILTERING || filter) && (
        <Input
          type="search"
          aria-label={t.filter}
          placeholder={t.filter}
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
      )}
      {found.length === 0 ? (
        <Empty title={t.nothingFound} />
      ) : (
        <List>
          {found.slice(0, shown).map((document) => (
            <DocumentRow key={document.id} document={document} />
          ))}
        </List>
      )}
      <ShowMore query={{ hasNextPage: found.length > shown, isFetchingNextPage: false, fetchNextPage }} />
    </>
  );
}

function DocumentRow({ document }: { document: KnowledgeDocument }): ReactNode {
  const [t, format, nameOf, canWrite] = [useStrings(), useFormat(), useMemberNames(), useCanWrite()];
  const { id, name, version, original } = document;
  return (
    <ListRow
      leading={<FileIcon path={original?.name ?? name} className="text-faint" />}
      title={
        <Link to="/knowledge/$documentId" params={{ documentId: id }} title={name} className="hover:underline">
          {name}
        </Link>
      }
      detail={
        <>
          {original ? format.bytes(original.bytes) : t.characters(document.characters)} · {nameOf(document.memberId)} ·{' '}
          <Time at={document.createdAt} />
          {version > 1 && ` · ${t.documentVersion(version)}`}
        </>
      }
    >
      {canWrite && (
        <DeleteButton
          title={t.deleteDocument(name)}
          description={version > 1 && t.deleteVersions(version)}
          onConfirm={() => client.knowledge.delete(id)}
          refresh={['knowledge']}
        />
      )}
    </ListRow>
  );
}
