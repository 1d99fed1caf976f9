import { createPresentFiles } from '../core/artifacts/present-tool.ts';
import { createScheduleTool } from '../core/automations/schedule-tool.ts';
import { createOpenPullRequest } from '../core/git/pull-request-tool.ts';
import { createDelegate } from '../core/helpers/delegate-tool.ts';
import { createOpenSearchHit } from '../core/memory/open-tool.ts';
import { createSearchMemory } from '../core/memory/search-tool.ts';
import { createForget, createRemember } from '../core/memory/tools.ts';
import type { Embedder } from '../core/models/embeddings/embedder.ts';
import { updatePlan } from '../core/plans/update-plan-tool.ts';
import type { Services } from '../core/platform/services.ts';
import { createShowPreview } from '../core/previews/preview-tool.ts';
import { bash } from '../core/sandbox-tools/bash.ts';
import { editFile } from '../core/sandbox-tools/edit-file.ts';
import { glob } from '../core/sandbox-tools/glob.ts';
import { grep } from '../core/sandbox-tools/grep.ts';
import { readFile } from '../core/sandbox-tools/read-file.ts';
import { writeFile } from '../core/sandbox-tools/write-file.ts';
import type { SandboxHost } from '../core/sandboxes/host.ts';
import { createDraftSkill } from '../core/skills/draft-tool.ts';
import { createLoadSkill } from '../core/skills/load-tool.ts';
import type { Tool } from '../core/tools/tool.ts';
import { createAskUser } from '../core/waits/ask-user-tool.ts';
import { createSleep } from '../core/waits/sleep-tool.ts';
import { browserAct, browserRead } from '../core/web/browser-tools.ts';
import { createWebFetch } from '../core/web/fetch-tool.ts';
import { createWebSearch } from '../core/web/search-tool.ts';
import { createWeb } from '../core/web/web.ts';

/** In the order that the model is shown. New ones go last, so that cached prompts keep their prefix. */
export function createTools(deps: Services & { embedder: Embedder | undefined; sandboxes: SandboxHost }): Tool[] {
  const web = createWeb(deps);
  return [
    bash,
    readFile,
    writeFile,
    editFile,
    glob,
    grep,
    createPresentFiles(deps),
    updatePlan,
    createDelegate(deps),
    createAskUser(deps),
    createSleep(deps),
    createLoadSkill(deps),
    createDraftSkill(deps),
    createRemember(deps),
    createForget(deps),
    createSearchMemory(deps),
    createWebSearch(web),
    createWebFetch(web),
    browserRead,
    browserAct,
    createOpenPullRequest(deps),
    createShowPreview(deps),
    createScheduleTool(deps),
    createOpenSearchHit(deps),
  ];
}
