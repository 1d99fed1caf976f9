import { MAX_UPLOAD_BYTES, Upload, UploadQuery } from '../../contracts/uploads.ts';
import { receiveUpload, tooLargeToUpload } from '../../core/conversations/uploads.ts';
import { Refusal } from '../../core/platform/errors.ts';
import { leaveBodiesUnread, type Routes } from '../routes.ts';

export const uploadRoutes: Routes = (api, services) => {
  leaveBodiesUnread(api);

  const schema = {
    operationId: 'upload',
    summary: 'Upload a file of up to 1 GiB, to attach to a task',
    description: 'The request body is the bytes of the file.',
    querystring: UploadQuery,
    response: { 201: Upload },
  };
  api.post('/uploads', { schema }, async ({ actor, query, headers, raw }, reply) => {
    if (Number(headers['content-length']) > MAX_UPLOAD_BYTES) throw tooLargeToUpload(query.name);
    if (headers['content-type']?.startsWith('multipart/form-data')) {
      throw new Refusal(
        'invalid',
        'Send the bytes of the file as the body, not a form. With curl, use --data-binary @FILE.',
      );
    }
    // Left open on a refusal, so that the sender gets the reason and not a reset connection.
    const content = raw.iterator({ destroyOnReturn: false });
    return reply.status(201).send(await receiveUpload(services, actor, query.name, content));
  });
};
