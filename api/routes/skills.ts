import { Readable } from 'node:stream';
import { getSkill, listSkills, requireManager } from '../../core/skills/catalog.ts';
import { diffVersions, packVersion } from '../../core/skills/contents.ts';
import { discoverInUpload } from '../../core/skills/discover.ts';
import { addSkills, publishSkill } from '../../core/skills/install.ts';
import { changeSkill, revokeVersion, uninstallSkill } from '../../core/skills/manage.ts';
import { addSkillsFromUrl } from '../../core/skills/remote.ts';
import { readArchive } from '../../core/skills/zip.ts';
import { sendDownload } from '../download.ts';
import type { Handlers } from '../routes.ts';

export const skills: Handlers<'skills'> = (services) => {
  const { db } = services;
  return {
    list: ({ actor }) => listSkills(db, actor),
    get: ({ actor, params }) => getSkill(db, actor, params.id),
    upload: async ({ actor, query, raw }) => {
      requireManager(actor, query.scope);
      const content = await readArchive(raw.iterator({ destroyOnReturn: false }));
      return addSkills(db, actor, await discoverInUpload(query.name, content), { ...query, source: query.name });
    },
    fetch: ({ actor, body }) => addSkillsFromUrl(services, actor, body),
    change: ({ actor, params, body }) => db.transaction().execute((tx) => changeSkill(tx, actor, params.id, body)),
    uninstall: ({ actor, params }) => db.transaction().execute((tx) => uninstallSkill(tx, actor, params.id)),
    publish: ({ actor, params, body }) => publishSkill(db, actor, params.id, body.scope),
    diff: ({ actor, params, query }) => diffVersions(db, actor, params.id, { from: query.from, to: params.number }),
    download: async ({ actor, params }, reply) => {
      const { name, zip } = await packVersion(db, actor, params.id, params.number);
      return sendDownload(reply, name, { body: Readable.from(zip), size: zip.length });
    },
    revoke: ({ actor, params }) => db.transaction().execute((tx) => revokeVersion(tx, actor, params.id, params.number)),
  };
};
