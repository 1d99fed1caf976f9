import { globSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { PROCESS_NAMES, processFile } from '../../cli/stack/home.ts';
import { stopService } from '../../cli/stack/service.ts';
import { ensureBuilt } from '../../launcher/clone.js';
import { readLiveProcess } from '../../launcher/processes.js';
import { fail, startScriptedModel } from './scripted-model.ts';

declare module 'vitest' {
  export interface ProvidedContext {
    /** Holds the home of the shared services and of every installation, and is removed after the last test. */
    homesFolder: string;
    /** The address of a model server that refuses every call. */
    silentModel: string;
  }
}

/** Starts no service: the first test that needs a service does, so that a file of unit tests stays instant. */
export default async function setup(project: TestProject) {
  await ensureBuilt(console.error);
  project.onTestsRerun(() => ensureBuilt(console.error));
  const folder = mkdtempSync(join(tmpdir(), 'perdure-test-'));
  project.provide('homesFolder', folder);
  const model = await startScriptedModel({ keep: 1 });
  model.respondAside(() => fail(400, 'This organization has no scripted model.'));
  project.provide('silentModel', model.url);
  // The shared installation comes before the shared services that it stands on.
  const homes = () => globSync(`${folder}/*/`).sort();

  // Ctrl-C skips the teardown, and the services run in sessions of their own.
  const interrupt = () => {
    for (const home of homes()) {
      const running = PROCESS_NAMES.flatMap((name) => readLiveProcess(processFile(home, name)) ?? []);
      for (const { pid } of running) process.kill(pid, 'SIGINT');
    }
  };
  process.once('exit', interrupt);

  return async () => {
    for (const home of homes()) {
      for (const name of PROCESS_NAMES) await stopService(home, name);
    }
    await model.close();
    process.off('exit', interrupt);
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  };
}
