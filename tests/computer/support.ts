import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Client } from '../../client/index.ts';
import { packageRoot } from '../../launcher/paths.js';
import { echoServer } from '../support/computer.ts';
import { bash, call, say, type ScriptedModel } from '../support/scripted-model.ts';
import type { Stack } from '../support/stack.ts';

/** Has the agent start a server and show it, in a new conversation unless one is given. */
export async function showServer(
  { stack, model }: { stack: Stack; model: ScriptedModel },
  port: number,
  { as = stack.client, conversationId, host }: { as?: Client; conversationId?: string; host?: string } = {},
) {
  model.replies(bash(echoServer(port, host)), call('show_preview', { port, path: '/?page' }), say('Shown'));
  const run = await stack.run('Show it', { conversationId }, as);
  const { view, text } = run.all('tool.completed').at(-1)!.message;
  if (view?.kind !== 'preview') throw new Error(text);
  return { ...view.preview, conversationId: run.conversationId };
}

export async function auditOf({ client }: Stack, target: string) {
  const { items } = await client.audit.list({ target, limit: 200 });
  return items.toReversed().map(({ action, details }) => ({ action, ...details }));
}

/** This project's own Vite, with what it needs, as an archive of node_modules. */
export async function packVite(folder: string): Promise<string> {
  const names = new Set(['vite']);
  for (const name of names) {
    const manifest = JSON.parse(readFileSync(join(packageRoot, 'node_modules', name, 'package.json'), 'utf8'));
    for (const needed of Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies })) {
      if (existsSync(join(packageRoot, 'node_modules', needed)) && !/musl|lightningcss/.test(needed)) names.add(needed);
    }
  }
  const archive = join(folder, 'vite.tar');
  const folders = [...names].map((name) => `node_modules/${name}`);
  await promisify(execFile)('tar', ['-cf', archive, '--hard-dereference', '-C', packageRoot, ...folders]);
  return archive;
}
