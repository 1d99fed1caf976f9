import { askUser } from './ask-user.ts';
import { bash } from './bash.ts';
import { browserAct, browserRead } from './browser.ts';
import { delegate } from './delegate.ts';
import { draftSkill } from './draft-skill.ts';
import { editFile } from './edit-file.ts';
import { forget } from './forget.ts';
import { glob } from './glob.ts';
import { grep } from './grep.ts';
import { loadSkill } from './load-skill.ts';
import { openPullRequest } from './open-pull-request.ts';
import { presentFiles } from './present-files.ts';
import { readFile } from './read-file.ts';
import { remember } from './remember.ts';
import { searchMemory } from './search-memory.ts';
import { showPreview } from './show-preview.ts';
import { sleep } from './sleep.ts';
import type { Tool } from './tool.ts';
import { updatePlan } from './update-plan.ts';
import { webFetch } from './web-fetch.ts';
import { webSearch } from './web-search.ts';
import { writeFile } from './write-file.ts';

/** In the order that the model is shown. New ones go last, so that cached prompts keep their prefix. */
export const builtInTools: Tool[] = [
  bash,
  readFile,
  writeFile,
  editFile,
  glob,
  grep,
  presentFiles,
  updatePlan,
  delegate,
  askUser,
  sleep,
  loadSkill,
  draftSkill,
  remember,
  forget,
  searchMemory,
  webSearch,
  webFetch,
  browserRead,
  browserAct,
  openPullRequest,
  showPreview,
];
