import { Link } from '@tanstack/react-router';
import { Library, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { KnowledgeDocument } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { useClient } from '../app/client.tsx';
import { useRead } from '../app/queries.ts';
import { useCanWrite, useMemberNames } from '../app/session.tsx';
import { useCommonStrings } from '../app/strings.ts';
import { Confirm, Empty, IconButton, List, ListRow, Loaded, Page, Time } from '../ui/index.ts';
import { useAddDocuments } from './add-documents.tsx';
import { useStrings } from './strings.ts';

export default function Knowledge(): ReactNode {
  const [t, common, client, canWrite] = [useStrings(), useCommonStrings(), useClient(), useCanWrite()];
  const [nameOf, adding] = [useMemberNames(), useAddDocuments()];
  const documents = useRead('knowledge.list');
  const [deleting, setDeleting] = useState<KnowledgeDocument>();
  const remove = useAction((id: string) => client.knowledge.delete(id), { refresh: ['knowledge'], quiet: true });

  return (
    <Page title={t.knowledge} description={t.knowledgeAbout} actions={canWrite && adding.button}>
      {adding.notices}
      <Loaded
        query={documents}
        empty={
          <Empty icon={Library} title={t.noDocuments}>
            {t.noDocumentsAbout}
          </Empty>
        }
      >
        {(all) => (
          <List>
            {all.map((document) => (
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
            ))}
          </List>
        )}
      </Loaded>
      {deleting && (
        <Confirm
          title={t.deleteDocument(deleting.name)}
          description={deleting.version > 1 && t.deleteVersions(deleting.version)}
          action={common.delete}
          danger
          onConfirm={() => remove.mutateAsync(deleting.id)}
          onClose={() => setDeleting(undefined)}
        />
      )}
    </Page>
  );
}
