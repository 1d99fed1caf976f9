import { useQuery } from '@tanstack/react-query';
import { useParams } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { client, codeOf } from '../app/client.ts';
import { Missing } from '../shell/missing.tsx';
import { Failure, Loading } from '../ui/index.ts';

/** A preview's lasting address: it signs people in if need be, and hands those who may see it over to its own origin. */
export default function OpenPreview(): ReactNode {
  const { previewId = '' } = useParams({ strict: false });
  const { error, refetch } = useQuery({
    queryKey: ['preview-link', previewId],
    async queryFn() {
      const path = new URLSearchParams(location.search).get('path') ?? undefined;
      const { url } = await client.previews.open(previewId, { path });
      location.replace(url);
      return url;
    },
    staleTime: 'static',
    gcTime: 0,
  });
  if (codeOf(error) === 'not_found') return <Missing find={(other) => other.previews.get(previewId)} />;
  return error ? <Failure error={error} onRetry={refetch} /> : <Loading />;
}
