import { Link } from '@tanstack/react-router';
import { Library, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { KnowledgeDocument } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { useCanWrite, useMemberNames } from '../app/session.tsx';
import { Confirm, IconButton, ListRow, LoadedList, Page, Time } from '../ui/index.ts';
import { useAddDocuments } from './add-documents.tsx';
import { useStrings } from './strings.ts';

export default function Knowledge(): ReactNode {
  const [t, canWrite] = [useStrings(), useCanWrite()];
  const [nameOf, adding] = [useMemberNames(), useAddDocuments()];
  const documents = useRead('knowledge.list');
  const [deleting, setDeleting] = useState<KnowledgeDocument>();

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
              <IconButton
                icon={Trash2}
                size="sm"
                label={t.deleteDocument(document.name)}
                onClick={() => setDeleting(document)}
              />
            )}
          </ListRow>
        )}
      </LoadedList>
      {deleting && (
        <Confirm
          title={t.deleteDocument(deleting.name)}
          description={deleting.version > 1 && t.deleteVersions(deleting.version)}
          onConfirm={() => client.knowledge.delete(deleting.id)}
          refresh={['knowledge']}
          onClose={() => setDeleting(undefined)}
        />
      )}
    </Page>
  );
}
