import { Readable } from 'node:stream';
import { getBrandFile, uploadBrandFile } from '../../core/brand/files.ts';
import { sendDownload } from '../download.ts';
import type { Handlers } from '../routes.ts';

export const brandFiles: Handlers<'brandFiles'> = ({ db }) => ({
  upload: ({ actor, query, raw }) => uploadBrandFile(db, actor, query, raw.iterator({ destroyOnReturn: false })),
  download: async ({ actor, params }, reply) => {
    const { name, content } = await getBrandFile(db, actor, params.kind);
    return sendDownload(reply, name, { body: Readable.from(content), size: content.length });
  },
});
