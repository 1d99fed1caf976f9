import { accessSync, constants, existsSync, statfsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import pg from 'pg';
import { describeUnsaved } from '../../contracts/unsaved-words.ts';
import { describeModel } from '../../core/models/index.ts';
import { listUnsavedSandboxes } from '../../core/monitoring/unsaved-work.ts';
import { loadConfig, type Config } from '../../core/platform/config.ts';
import { openDatabase } from '../../core/platform/database.ts';
import { codeOf, messageOf } from '../../core/platform/errors.ts';
import { openObjectStore } from '../../core/platform/objects.ts';
import { formatBytes } from '../../core/platform/text.ts';
import { checkSandbox, describeSets } from '../../core/sandboxes/check.ts';
import { findInstaller, programsFolder, programsInstalled } from '../../launcher/programs.js';
import { printable, type Report } from '../output.ts';
import { checkPort } from './address.ts';
import { describeModelInForce } from './greeting.ts';
import { secretsFile } from './home.ts';
import { bucketOf, cannotUse, databaseOf, dialTemporal, temporalOf, type Dependency } from './prepare.ts';
import { answersOk } from './probe.ts';
import { findIsolation } from './services/temporal-isolation.ts';
import { describeDrift, readState } from './state.ts';
import { readStatus, summarizeStatus } from './status.ts';

export interface Finding {
  subject: string;
  verdict: 'ok' | 'note' | 'problem';
  text: string;
}

/** Text means that all is well, and an error is a problem. Nothing means that the check does not apply. */
type Outcome = string | { note: string } | undefined;
type Check = (config: Config, report: Report) => Outcome | Promise<Outcome>;

const LOW_DISK_BYTES = 2e9;

const CHECKS: Record<string, Check> = {
  Home: checkHome,
  Programs: checkPrograms,
  Processes: checkProcesses,
  Address: checkAddress,
  Database: (config) => checkService(config, 'DATABASE_URL', databaseOf, queryDatabase),
  Temporal: (config) => checkService(config, 'TEMPORAL_ADDRESS', temporalOf, dialTemporal),
  Isolation: checkIsolation,
  Objects: (config) => checkService(config, 'S3_ENDPOINT', bucketOf, listBucket),
  Sandbox: describeSandbox,
  Files: checkUnsavedWork,
  Model: (config) =>
    readStatus(config.PERDURE_HOME).ready ? describeModelInForce(config.PERDURE_HOME) : describeModel(config),
};

export async function examine(report: Report): Promise<Finding[]> {
  const settings = await judge('Settings', () => loadConfig() && `Valid, on Node ${process.versions.node}.`);
  if (settings.some(({ verdict }) => verdict === 'problem')) return settings;
  const config = loadConfig();
  const findings = Object.entries(CHECKS).map(([subject, check]) => judge(subject, () => check(config, report)));
  return [...settings, ...(await Promise.all(findings)).flat()];
}

async function judge(subject: string, check: () => Outcome | Promise<Outcome>): Promise<Finding[]> {
  try {
    const outcome = await check();
    if (outcome === undefined) return [];
    if (typeof outcome === 'string') return [{ subject, verdict: 'ok', text: outcome }];
    return [{ subject, verdict: 'note', text: outcome.note }];
  } catch (error) {
    return [{ subject, verdict: 'problem', text: messageOf(error) }];
  }
}

function checkHome({ PERDURE_HOME: home }: Config): Outcome {
  let folder = home;
  while (!existsSync(folder)) folder = dirname(folder);
  try {
    accessSync(`${folder}/.`, constants.W_OK);
  } catch {
    throw new Error(`${folder} is not a folder that you can write to. Set PERDURE_HOME to one.`);
  }
  const secrets = secretsFile(home);
  if (existsSync(secrets) && statSync(secrets).mode & 0o077) {
    throw new Error(`Other users can read ${secrets}. Run \`chmod 600\` on it.`);
  }
  const { bavail, bsize } = statfsSync(folder);
  const text = `${home}, with ${formatBytes(bavail * bsize)} free.`;
  return bavail * bsize < LOW_DISK_BYTES ? { note: `${text} Make room: the services fail on a full disk.` } : text;
}

function checkPrograms({ DATABASE_URL, TEMPORAL_ADDRESS, S3_ENDPOINT }: Config): Outcome {
  if (DATABASE_URL && TEMPORAL_ADDRESS && S3_ENDPOINT) return undefined;
  if (programsInstalled('services')) return programsFolder('services');
  return { note: `Not installed yet. \`perdure up\` will install them with ${findInstaller()}.` };
}

async function checkIsolation({ TEMPORAL_ADDRESS }: Config): Promise<Outcome> {
  const isolation = TEMPORAL_ADDRESS ? undefined : await findIsolation();
  if (!isolation || 'unshare' in isolation) return undefined;
  const wayOut = 'If it is shared, set TEMPORAL_ADDRESS to a Temporal that asks for credentials.';
  return { note: `Every user of this machine can reach the embedded Temporal (${isolation.problem}). ${wayOut}` };
}

function checkProcesses(config: Config): Outcome {
  const status = readStatus(config.PERDURE_HOME);
  const summary = summarizeStatus(status);
  if (Object.keys(status.pids).length === 0) return { note: summary };
  if (!status.healthy) throw new Error(summary);
  const drift = describeDrift(config, (name) => Boolean(process.env[name]));
  return drift ? { note: drift } : summary;
}

async function checkAddress(config: Config): Promise<Outcome> {
  const { url, pids } = readStatus(config.PERDURE_HOME);
  if (url && pids.api) {
    if (await answersOk(`${url}/healthz`)) return `${url} answers.`;
    throw new Error(`${url}/healthz does not answer with 200. See \`perdure logs api\`.`);
  }
  return (await checkPort(config)).picked ? 'A free port will be picked.' : `Port ${config.PERDURE_PORT} is free.`;
}

/** Tries the service that the running installation uses, or else the one that the settings name. */
async function checkService(
  given: Config,
  setting: keyof Config,
  describe: (config: Config) => Dependency,
  use: (config: Config) => Promise<unknown>,
): Promise<Outcome> {
  const running = readStatus(given.PERDURE_HOME).running ? readState(given.PERDURE_HOME) : undefined;
  const config = loadConfig({ ...process.env, ...running?.connections });
  if (!config[setting]) return undefined;
  const dependency = describe(config);
  await use(config).catch((error: unknown) => Promise.reject(cannotUse(dependency, error)));
  return `Reached ${dependency.name}.`;
}

async function describeSandbox(config: Config, report: Report): Promise<Outcome> {
  const { backend, notes } = await checkSandbox(config, report);
  return [`Ran Python in a ${backend} sandbox.`, ...notes, await describeSets(config)].join('\n');
}

async function checkUnsavedWork(config: Config): Promise<Outcome> {
  const running = readStatus(config.PERDURE_HOME).running ? readState(config.PERDURE_HOME) : undefined;
  const url = running?.connections?.DATABASE_URL ?? config.DATABASE_URL;
  if (!url) return undefined;
  await using db = openDatabase(url);
  // A database that is away, or has no tables yet, is for the check above to judge.
  const unsaved = await queryDatabase({ ...config, DATABASE_URL: url })
    .then(() => listUnsavedSandboxes(db))
    .catch(() => undefined);
  if (unsaved?.length) throw new Error(printable(unsaved.map(describeUnsaved).join('\n')));
  return unsaved && 'No sandbox has unsaved work.';
}

async function queryDatabase({ DATABASE_URL }: Config): Promise<void> {
  const client = new pg.Client({ connectionString: DATABASE_URL, connectionTimeoutMillis: 5000, query_timeout: 5000 });
  client.on('error', () => {});
  await client.connect();
  await client.query('select 1').finally(() => client.end());
}

async function listBucket(config: Config): Promise<void> {
  await Array.fromAsync(openObjectStore(config, { silenceMs: 5000 }).list('doctor/')).catch((error: unknown) => {
    // The first start creates it.
    if (codeOf(error) !== 'NoSuchBucket') throw error;
  });
}
