import type { UseQueryResult } from '@tanstack/react-query';
import { Package } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Artifact } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { useFormat } from '../app/format.ts';
import { useRead } from '../app/queries.ts';
import { Button, Empty, Loaded, Menu, MenuItem } from '../ui/index.ts';
import { ArtifactCard } from './artifact-card.tsx';
import { LinksFrom } from './links-from.tsx';
import { useStrings } from './strings.ts';
import { Viewer, type Leaving } from './viewer.tsx';

function useArtifacts(conversationId: string): UseQueryResult<Artifact[]> {
  return useRead('files.artifacts', [conversationId], {
    select: (artifacts) => artifacts.toSorted((a, b) => b.createdAt.localeCompare(a.createdAt)),
  });
}

export function ArtifactList(props: { conversationId: string; onOpen: (path: string) => void }): ReactNode {
  const t = useStrings();
  return (
    <Loaded query={useArtifacts(props.conversationId)} icon={Package} none={t.noArtifacts} hint={t.aboutArtifacts}>
      {(artifacts) => (
        <div className="grid gap-2">
          {[...Map.groupBy(artifacts, ({ path }) => path)].map(
            ([path, [newest]]) =>
              newest && <ArtifactCard key={path} artifact={newest} onOpen={() => props.onOpen(path)} />,
          )}
        </div>
      )}
    </Loaded>
  );
}

interface ArtifactViewerProps extends Leaving {
  conversationId: string;
  path: string;
  artifactId?: string;
  onVersion: (artifactId: string) => void;
}

export function ArtifactViewer({
  conversationId,
  path,
  artifactId,
  onVersion,
  ...leaving
}: ArtifactViewerProps): ReactNode {
  const t = useStrings();
  const format = useFormat();
  const artifacts = useArtifacts(conversationId);
  const versions = artifacts.data?.filter((artifact) => artifact.path === path) ?? [];
  const shown = artifactId ? versions.find(({ id }) => id === artifactId) : versions[0];
  const content = shown && {
    id: shown.id,
    bytes: shown.bytes,
    download: () => client.files.downloadArtifact(shown.id),
    downloadPages: () => client.files.downloadArtifactPages(shown.id),
  };
  const tools = shown && versions.length > 1 && (
    <Menu trigger={<Button size="sm">{t.version(shown.version)}</Button>}>
      {versions.map(({ id, version, createdAt }) => (
        <MenuItem key={id} checked={id === shown.id} onSelect={() => onVersion(id)}>
          {t.version(version)} · {format.dateTime(createdAt)}
        </MenuItem>
      ))}
    </Menu>
  );
  return (
    <LinksFrom path={path} snapshotId={shown?.snapshotId}>
      <Viewer path={path} content={content} tools={tools} {...leaving}>
        {!shown && <Loaded query={artifacts}>{() => !artifacts.isFetching && <Empty title={t.wasRemoved} />}</Loaded>}
      </Viewer>
    </LinksFrom>
  );
}
