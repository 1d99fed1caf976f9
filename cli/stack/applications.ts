import { pathToFileURL } from 'node:url';
import { loadConfig, required } from '../../core/platform/config.ts';
import { programFile } from '../../launcher/paths.js';
import type { Report } from '../output.ts';
import type { Service } from './service.ts';
import { runTask } from './tasks.ts';

/** Our own processes, as opposed to the services that they stand on. */
export const APPLICATIONS = ['api', 'worker'] as const;
export type ApplicationName = (typeof APPLICATIONS)[number];

/** `environment` is asked at every start, because a service may have moved to another port. */
export function application(name: ApplicationName, environment: () => NodeJS.ProcessEnv): Service {
  return {
    name,
    prepare: async () => ({
      command: [process.execPath, programFile(name)],
      env: environment(),
      provides: {},
    }),
  };
}

/** Makes this process the API or a worker, with no supervisor. */
export async function runAlone(name: ApplicationName, report: Report): Promise<void> {
  const config = loadConfig();
  for (const setting of ['DATABASE_URL', 'TEMPORAL_ADDRESS', 'S3_ENDPOINT'] as const) required(config, setting);
  await runTask('prepareServices', process.env, report);
  await import(pathToFileURL(programFile(name)).href);
}
