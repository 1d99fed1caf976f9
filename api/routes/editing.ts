import { IdParams } from '../../contracts/common.ts';
import { SaveText, TextFile } from '../../contracts/files.ts';
import { readText, saveText } from '../../core/sandboxes/editing.ts';
import type { Routes } from '../routes.ts';

export const editingRoutes: Routes = (api, services) => {
  api.get(
    '/sandboxes/:id/files/text',
    {
      schema: {
        operationId: 'readTextFile',
        summary: 'Read a small text file, to edit it',
        params: IdParams,
        querystring: SaveText.pick({ path: true }).strip(),
        response: { 200: TextFile },
      },
    },
    ({ actor, params, query }) => readText(services, actor, params.id, query.path),
  );

  api.put(
    '/sandboxes/:id/files/text',
    {
      schema: {
        operationId: 'saveTextFile',
        summary: 'Save a small text file, unless it has changed since it was read',
        params: IdParams,
        body: SaveText,
        response: { 200: TextFile },
      },
    },
    ({ actor, params, body }) => saveText({ db: services.db, workers: api.workers }, actor, params.id, body),
  );
};
