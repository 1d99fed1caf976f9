import { bash } from '../core/sandbox-tools/bash.ts';
import { editFile } from '../core/sandbox-tools/edit-file.ts';
import { glob } from '../core/sandbox-tools/glob.ts';
import { grep } from '../core/sandbox-tools/grep.ts';
import { readFile } from '../core/sandbox-tools/read-file.ts';
import { writeFile } from '../core/sandbox-tools/write-file.ts';
import { askUser } from '../core/tools/ask-user.ts';
import { browserAct, browserRead } from '../core/tools/browser.ts';
import { delegate } from '../core/tools/delegate.ts';
import { draftSkill } from '../core/tools/draft-skill.ts';
import { forget } from '../core/tools/forget.ts';
import { loadSkill } from '../core/tools/load-skill.ts';
import { openPullRequest } from '../core/tools/open-pull-request.ts';
import { presentFiles } from '../core/tools/present-files.ts';
import { remember } from '../core/tools/remember.ts';
import { searchMemory } from '../core/tools/search-memory.ts';
import { showPreview } from '../core/tools/show-preview.ts';
import { sleep } from '../core/tools/sleep.ts';
import type { Tool } from '../core/tools/tool.ts';
import { updatePlan } from '../core/tools/update-plan.ts';
import { webFetch } from '../core/tools/web-fetch.ts';
import { webSearch } from '../core/tools/web-search.ts';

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
