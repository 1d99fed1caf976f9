import { Link } from '@tanstack/react-router';
import { Library } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { useCanWrite, useMemberNames } from '../app/session.tsx';
import { DeleteButton, ListRow, LoadedList, Page, Time } from '../ui/index.ts';
import { useAddDocuments } from './add-documents.tsx';
import { useStrings } from './strings.ts';

export default function Knowledge(): ReactNode {
  const [t, canWrite] = [useStrings(), useCanWrite()];
  const [nameOf, adding] = [useMemberNames(), useAddDocuments()];
  const documents = useRead('knowledge.list');

  return (
    <Page title={t.knowledge} description={t.knowledgeAbout} actions={canWrite && adding.button}>
      {adding.notices}
      <LoadedList query={documents} icon={Library} none={t.noDocuments} hint={t.noDocumentsAbout}>
        {(document) => (
          <ListRow
            key={document.id}
            title={
              <Link to="/knowledge/$documentId" params={{ documentId: document.id }} className="hover:underline">
                {document.name}
              </Link>
            }
            detail={
              <>
                {t.characters(document.characters)} · {nameOf(document.memberId)} · <Time at={document.createdAt} />
                {document.version > 1 && ` · ${t.documentVersion(document.version)}`}
              </>
            }
          >
            {canWrite && (
              <DeleteButton
                title={t.deleteDocument(document.name)}
                description={document.version > 1 && t.deleteVersions(document.version)}
                onConfirm={() => client.knowledge.delete(document.id)}
                refresh={['knowledge']}
              />
            )}
          </ListRow>
        )}
      </LoadedList>
    </Page>
  );
}
