import { z } from 'zod';
import { BrandFile, BrandFileKind, UploadBrandFileQuery } from '../brand.ts';
import { route } from '../route.ts';

export const brandFiles = {
  upload: route('POST /brand/files', {
    id: 'uploadBrandFile',
    summary: 'Check and store a logo or a template',
    description: 'The request body is the bytes of the file. To use it, save the answer with `PATCH /brand`.',
    query: UploadBrandFileQuery,
    body: 'bytes',
    returns: BrandFile,
    repeatable: true,
  }),
  download: route('GET /brand/files/:kind', {
    id: 'downloadBrandFile',
    summary: "Download the brand's logo or one of its templates",
    params: z.object({ kind: BrandFileKind }),
    returns: 'bytes',
  }),
};
