import { pathToFileURL } from 'node:url';
import { loadConfig, required } from '../../core/platform/config.ts';
import { programFile } from '../../launcher/paths.js';
import type { Report } from '../output.ts';
import type { Service } from './service.ts';
import { currentBuild } from './state.ts';
import { runTask } from './tasks.ts';

/** Our own processes, as opposed to the services that they stand on. */
export const APPLICATIONS = ['api', 'worker'] as const;
export type ApplicationName = (typeof APPLICATIONS)[number];

/** Under load, what a step allocates is then garbage before it is first collected. */
const LARGER_NURSERY = '--max-semi-space-size=64';

/** `environment` is asked at every start, because a service may have moved to another port. */
export function application(name: ApplicationName, environment: () => NodeJS.ProcessEnv): Service {
  let migratedFor = currentBuild();
  return {
    name,
    async prepare() {
      // In a clone, any command rebuilds after a pull, and a process that then dies comes back as the new version.
      const build = currentBuild();
      if (build !== migratedFor) await runTask('prepareServices', environment(), () => {});
      migratedFor = build;
      return { command: [process.execPath, LARGER_NURSERY, programFile(name)], env: environment(), provides: {} };
    },
  };
}

const SUPPLIED_BY_UP = ['DATABASE_URL', 'TEMPORAL_ADDRESS', 'S3_ENDPOINT', 'PERDURE_ENCRYPTION_KEYS'] as const;

/** Makes this process the API or a worker, with no supervisor. */
export async function runAlone(name: ApplicationName, report: Report): Promise<void> {
  const config = loadConfig();
  for (const setting of SUPPLIED_BY_UP) required(config, setting);
  await runTask('prepareServices', process.env, report);
  await import(pathToFileURL(programFile(name)).href);
}
