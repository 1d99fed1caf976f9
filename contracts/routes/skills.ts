import { z } from 'zod';
import { route } from '../route.ts';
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
} from '../skills.ts';

export const skills = {
  list: route('GET /skills', {
    id: 'listSkills',
    summary: 'List the catalog, with your own skills and drafts',
    returns: z.array(Skill),
  }),
  get: route('GET /skills/:id', {
    id: 'getSkill',
    summary: 'Get a skill',
    returns: Skill,
  }),
  upload: route('POST /skills/upload', {
    id: 'uploadSkills',
    summary: 'Add the skills in a zip or a Markdown file',
    description: 'The request body is the bytes of the file.',
    query: UploadSkillsQuery,
    body: 'bytes',
    returns: AddedSkills,
    repeatable: true,
  }),
  fetch: route('POST /skills/fetch', {
    id: 'fetchSkills',
    summary: 'Add the skills of a git repository, or of a zip at an address',
    body: FetchSkills,
    positional: 'url',
    returns: AddedSkills,
  }),
  change: route('PATCH /skills/:id', {
    id: 'changeSkill',
    summary: 'Enable or disable it here, or install another of its versions',
    body: ChangeSkill,
    returns: Skill,
  }),
  uninstall: route('DELETE /skills/:id', {
    id: 'uninstallSkill',
    summary: 'Uninstall a skill, keeping its versions, or delete a draft',
  }),
  publish: route('POST /skills/:id/publish', {
    id: 'publishSkill',
    summary: 'Install a draft, or a copy of a skill, in a scope',
    body: PublishSkill,
    positional: 'scope',
    returns: Skill,
  }),
  diff: route('GET /skills/:id/versions/:number/diff', {
    id: 'diffSkill',
    summary: 'Compare a version with another',
    params: SkillVersionParams,
    query: SkillDiffQuery,
    returns: z.array(SkillFileChange),
  }),
  download: route('GET /skills/:id/versions/:number/archive', {
    id: 'downloadSkill',
    summary: 'Download a version as a zip',
    params: SkillVersionParams,
    returns: 'bytes',
  }),
  revoke: route('POST /skills/:id/versions/:number/revoke', {
    id: 'revokeSkillVersion',
    summary: 'Withdraw a version for good, also from runs that are under way',
    params: SkillVersionParams,
    returns: Skill,
    repeatable: true,
  }),
};
