import { closeSync, existsSync, openSync, readSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { attempt } from '../contracts/attempt.ts';
import { GUIDE_BYTES, MAX_GUIDES, WORKSPACE } from '../contracts/sandbox-protocol-constants.ts';
import type { Guides, GuidesRequest } from '../contracts/sandbox-protocol.ts';
import type { Routes } from './server.ts';

const NAME = 'AGENTS.md';
const MAX_DEPTH = 30;

/** Gives each conversation each version of a repository's AGENTS.md once. The same call gets it again, after a crash. */
export function guideRoutes(): Routes {
  const toldBy = new Map<string, string>();

  function findUntold({ conversationId, callId, paths }: GuidesRequest): Guides {
    const guides: Guides['guides'] = [];
    for (const path of new Set(paths.flatMap(guidesAbove))) {
      const guide = guides.length < MAX_GUIDES ? attempt(() => read(path)) : undefined;
      if (!guide) continue;
      const key = `${conversationId} ${path} ${guide.version}`;
      if ((toldBy.get(key) ?? callId) !== callId) continue;
      toldBy.set(key, callId);
      guides.push({ path, text: guide.text, whole: guide.whole });
    }
    return { guides };
  }

  return { 'POST /guides': async (request) => findUntold(await request.json<GuidesRequest>()) };
}

/** From the repository's top down to the path, as the nearer one takes precedence. None outside a repository. */
function guidesAbove(path: string): string[] {
  const found: string[] = [];
  let folder = resolve(WORKSPACE, path);
  for (let depth = 0; depth < MAX_DEPTH && folder !== '/'; depth++, folder = dirname(folder)) {
    found.unshift(join(folder, NAME));
    if (existsSync(join(folder, '.git'))) return found;
  }
  return [];
}

function read(path: string): { text: string; whole: boolean; version: string } | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size === 0) return undefined;
  const [file, start] = [openSync(path, 'r'), Buffer.alloc(GUIDE_BYTES)];
  try {
    const text = new TextDecoder().decode(start.subarray(0, readSync(file, start)), { stream: true });
    const version = `${stats.size} ${stats.mtimeMs}`;
    // One in another encoding is only pointed to, and `read_file` decodes it.
    if (/[\0\uFFFD]/.test(text)) return { text: '', whole: false, version };
    return { text, whole: stats.size <= GUIDE_BYTES, version };
  } finally {
    closeSync(file);
  }
}
