import { z } from 'zod';
import { Redaction, RedactionLevel, Reencryption, Secret, SecretParams, SetSecret } from '../../contracts/secrets.ts';
import { CheckedPatterns, getRedaction, setRedaction } from '../../core/secrets/patterns.ts';
import { reencryptAll } from '../../core/secrets/rotation.ts';
import { deleteSecret, listSecrets, setSecret } from '../../core/secrets/secrets.ts';
import { NO_CONTENT, type Routes } from '../routes.ts';

export const secretRoutes: Routes = (api, { db, config }) => {
  api.get(
    '/secrets',
    {
      schema: {
        operationId: 'listSecrets',
        summary: "List the organization's, the workspace's and your own secrets, without their values",
        response: { 200: z.array(Secret) },
      },
    },
    ({ actor }) => listSecrets(db, actor),
  );

  api.put(
    '/secrets/:scope/:name',
    {
      schema: {
        operationId: 'setSecret',
        summary: 'Create or replace a secret',
        params: SecretParams,
        body: SetSecret,
        response: { 200: Secret },
      },
    },
    ({ actor, params, body }) => db.transaction().execute((tx) => setSecret(tx, config, actor, { ...params, ...body })),
  );

  api.delete(
    '/secrets/:scope/:name',
    { schema: { operationId: 'deleteSecret', summary: 'Delete a secret', params: SecretParams, response: NO_CONTENT } },
    async ({ actor, params }, reply) => {
      await db.transaction().execute((tx) => deleteSecret(tx, actor, params));
      return reply.status(204).send();
    },
  );

  api.post(
    '/secrets/reencrypt',
    {
      schema: {
        operationId: 'reencryptSecrets',
        summary: 'Move all that the installation has encrypted to its newest key',
        response: { 200: Reencryption },
      },
    },
    ({ actor }) => reencryptAll(db, config, actor),
  );

  api.get(
    '/redaction',
    {
      schema: {
        operationId: 'getRedaction',
        summary: 'Get the patterns that are redacted from tool output',
        response: { 200: Redaction },
      },
    },
    ({ actor }) => getRedaction(db, actor),
  );

  api.put(
    '/redaction/:level',
    {
      schema: {
        operationId: 'setRedaction',
        summary: "Replace the workspace's or the organization's",
        params: z.object({ level: RedactionLevel }),
        body: z.strictObject({ patterns: CheckedPatterns }),
        response: { 200: Redaction },
      },
    },
    ({ actor, params, body }) => db.transaction().execute((tx) => setRedaction(tx, actor, params.level, body.patterns)),
  );
};
