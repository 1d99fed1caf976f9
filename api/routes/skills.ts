import { Readable } from 'node:stream';
import { z } from 'zod';
import { IdParams } from '../../contracts/common.ts';
import {
  AddedSkills,
  ChangeSkill,
  FetchSkills,
  PublishSkill,
  Skill,
  SkillDiffQuery,
  SkillFileChange,
  SkillVersionParams,
  UploadSkillsQuery,
} from '../../contracts/skills.ts';
import { getSkill, listSkills, requireManager } from '../../core/skills/catalog.ts';
import { diffVersions, packVersion } from '../../core/skills/contents.ts';
import { discoverInUpload } from '../../core/skills/discover.ts';
import { addSkills, publishSkill } from '../../core/skills/install.ts';
import { changeSkill, revokeVersion, uninstallSkill } from '../../core/skills/manage.ts';
import { addSkillsFromUrl } from '../../core/skills/remote.ts';
import { readArchive } from '../../core/skills/zip.ts';
import { DOWNLOAD_RESPONSE, sendDownload } from '../download.ts';
import { leaveBodiesUnread, NO_CONTENT, type Routes } from '../routes.ts';

export const skillUploadRoutes: Routes = (api, { db }) => {
  leaveBodiesUnread(api);

  const schema = {
    operationId: 'uploadSkills',
    summary: 'Add the skills in a zip or a Markdown file',
    description: 'The request body is the bytes of the file.',
    querystring: UploadSkillsQuery,
    response: { 200: AddedSkills },
  };
  api.post('/skills/upload', { schema }, async ({ actor, query, raw }) => {
    requireManager(actor, query.scope);
    const content = await readArchive(raw.iterator({ destroyOnReturn: false }));
    return addSkills(db, actor, await discoverInUpload(query.name, content), { ...query, source: query.name });
  });
};

export const skillRoutes: Routes = (api, services) => {
  const { db } = services;
  api.get(
    '/skills',
    {
      schema: {
        operationId: 'listSkills',
        summary: 'List the catalog, with your own skills and drafts',
        response: { 200: z.array(Skill) },
      },
    },
    ({ actor }) => listSkills(db, actor),
  );

  api.post(
    '/skills/fetch',
    {
      schema: {
        operationId: 'fetchSkills',
        summary: 'Add the skills of a git repository, or of a zip at an address',
        body: FetchSkills,
        response: { 200: AddedSkills },
      },
    },
    ({ actor, body }) => addSkillsFromUrl(services, actor, body),
  );

  api.get(
    '/skills/:id',
    { schema: { operationId: 'getSkill', summary: 'Get a skill', params: IdParams, response: { 200: Skill } } },
    ({ actor, params }) => getSkill(db, actor, params.id),
  );

  api.patch(
    '/skills/:id',
    {
      schema: {
        operationId: 'changeSkill',
        summary: 'Enable or disable it here, or install another of its versions',
        params: IdParams,
        body: ChangeSkill,
        response: { 200: Skill },
      },
    },
    ({ actor, params, body }) => db.transaction().execute((tx) => changeSkill(tx, actor, params.id, body)),
  );

  api.delete(
    '/skills/:id',
    {
      schema: {
        operationId: 'uninstallSkill',
        summary: 'Uninstall a skill, keeping its versions, or delete a draft',
        params: IdParams,
        response: NO_CONTENT,
      },
    },
    async ({ actor, params }, reply) => {
      await db.transaction().execute((tx) => uninstallSkill(tx, actor, params.id));
      return reply.status(204).send();
    },
  );

  api.post(
    '/skills/:id/publish',
    {
      schema: {
        operationId: 'publishSkill',
        summary: 'Install a draft, or a copy of a skill, in a scope',
        params: IdParams,
        body: PublishSkill,
        response: { 200: Skill },
      },
    },
    ({ actor, params, body }) => publishSkill(db, actor, params.id, body.scope),
  );

  api.get(
    '/skills/:id/versions/:number/diff',
    {
      schema: {
        operationId: 'diffSkill',
        summary: 'Compare a version with another',
        params: SkillVersionParams,
        querystring: SkillDiffQuery,
        response: { 200: z.array(SkillFileChange) },
      },
    },
    ({ actor, params, query }) => diffVersions(db, actor, params.id, { from: query.from, to: params.number }),
  );

  api.get(
    '/skills/:id/versions/:number/archive',
    {
      schema: {
        operationId: 'downloadSkill',
        summary: 'Download a version as a zip',
        params: SkillVersionParams,
        response: DOWNLOAD_RESPONSE,
      },
    },
    async ({ actor, params }, reply) => {
      const { name, zip } = await packVersion(db, actor, params.id, params.number);
      return sendDownload(reply, name, { body: Readable.from(zip), size: zip.length });
    },
  );

  api.post(
    '/skills/:id/versions/:number/revoke',
    {
      schema: {
        operationId: 'revokeSkillVersion',
        summary: 'Withdraw a version for good, also from runs that are under way',
        params: SkillVersionParams,
        response: { 200: Skill },
      },
    },
    ({ actor, params }) => db.transaction().execute((tx) => revokeVersion(tx, actor, params.id, params.number)),
  );
};
