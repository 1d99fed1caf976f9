import { useParams } from '@tanstack/react-router';
import { Dialog } from 'radix-ui';
import { useState, type ReactNode } from 'react';
import type { SharedConversation } from '../../client/index.ts';
import { client, codeOf } from '../app/client.ts';
import { useFormat } from '../app/format.ts';
import { useRead } from '../app/queries.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { ArtifactCard } from '../panel/artifact-card.tsx';
import { Viewer } from '../panel/viewer.tsx';
import { Badge, PublicPage, Loaded, Logo, Section, useTitle } from '../ui/index.ts';
import { useStrings } from './strings.ts';

export default function SharedPage(): ReactNode {
  const t = useStrings();
  const { token = '' } = useParams({ strict: false });
  const shared = useRead('shares.read', [token]);
  if (codeOf(shared.error) === 'not_found')
    return <PublicPage title={t.deadLink} description={shared.error?.message} />;
  return <Loaded query={shared}>{(data) => <Shared token={token} shared={data} />}</Loaded>;
}

function Shared({ token, shared }: { token: string; shared: SharedConversation }): ReactNode {
  const t = useStrings();
  const format = useFormat();
  useTitle(shared.title);
  return (
    <main className="mx-auto grid max-w-3xl grid-cols-1 gap-6 px-5 pt-12 pb-20">
      <div className="grid grid-cols-1 gap-2 border-b pb-6">
        <Logo className="mb-2 size-7" />
        <h1 className="font-serif text-3xl font-semibold tracking-tight wrap-break-word">{shared.title}</h1>
        <p className="text-faint">{t.sharedOn(format.dateTime(shared.sharedAt))}</p>
      </div>
      {shared.messages.map(({ role, author, text, attachments }, index) =>
        role === 'assistant' ? (
          <article key={index} aria-label={author}>
            <Markdown text={text} />
          </article>
        ) : (
          <article key={index} className="flex flex-col items-end gap-1.5">
            <p className="text-xs font-medium text-soft">{author}</p>
            {attachments.map((name, place) => (
              <Badge key={place}>{name}</Badge>
            ))}
            <p
              dir="auto"
              className="max-w-[88%] rounded-2xl bg-hover px-4 py-2.5 text-base wrap-anywhere whitespace-pre-wrap"
            >
              {text}
            </p>
          </article>
        ),
      )}
      {shared.artifacts.length > 0 && (
        <Section title={t.artifacts}>
          <Artifacts token={token} artifacts={shared.artifacts} />
        </Section>
      )}
    </main>
  );
}

function Artifacts({ token, artifacts }: { token: string } & Pick<SharedConversation, 'artifacts'>): ReactNode {
  const [shown, show] = useState<(typeof artifacts)[number]>();
  const close = (): void => show(undefined);
  return (
    <div className="grid grid-cols-1 gap-2 sm:grid-cols-2">
      {artifacts.map((artifact) => (
        <ArtifactCard key={artifact.id} artifact={artifact} onOpen={() => show(artifact)} />
      ))}
      {shown && (
        <Dialog.Root open onOpenChange={close}>
          <Dialog.Portal>
            <Dialog.Overlay className="fixed inset-0 bg-veil" />
            <Dialog.Content
              aria-describedby={undefined}
              className="fixed inset-y-0 end-0 flex w-full max-w-4xl flex-col bg-canvas shadow-float outline-none"
            >
              <Dialog.Title className="sr-only">{shown.path}</Dialog.Title>
              <Viewer
                path={shown.path}
                content={{
                  ...shown,
                  download: () => client.shares.downloadArtifact(token, shown.id),
                  downloadPages: () => client.shares.downloadArtifactPages(token, shown.id),
                }}
                onClose={close}
              />
            </Dialog.Content>
          </Dialog.Portal>
        </Dialog.Root>
      )}
    </div>
  );
}
