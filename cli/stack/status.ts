import { TEMPORAL_UI_PATH } from '../../core/platform/addresses.ts';
import { readLiveProcess } from '../../launcher/processes.js';
import { formatTable } from '../output.ts';
import { PROCESS_NAMES, processFile, type ProcessName } from './home.ts';
import { readState } from './state.ts';

/** What `perdure status --json` prints. */
export interface Status {
  /** The supervisor is alive, and will restart whatever is not. */
  running: boolean;
  healthy: boolean;
  home: string;
  url: string | null;
  temporalAddress: string | null;
  temporalUiUrl: string | null;
  /** Of live processes only. */
  pids: Partial<Record<ProcessName, number>>;
  /** The processes that are dead, starting or stopping. */
  notReady: ProcessName[];
}

export function readStatus(home: string): Status {
  const pids: Status['pids'] = {};
  for (const name of PROCESS_NAMES) {
    const live = readLiveProcess(processFile(home, name));
    if (live) pids[name] = live.pid;
  }
  const state = Object.keys(pids).length > 0 ? readState(home) : undefined;
  const notReady = PROCESS_NAMES.filter((name) => state && name in state.ready && state.ready[name] !== pids[name]);
  return {
    running: pids.supervisor !== undefined,
    healthy: state !== undefined && notReady.length === 0,
    home,
    url: state?.url ?? null,
    temporalAddress: state?.connections.TEMPORAL_ADDRESS ?? null,
    temporalUiUrl: state?.connections.PERDURE_TEMPORAL_UI_UPSTREAM
      ? state.url + TEMPORAL_UI_PATH
      : (state?.connections.TEMPORAL_UI_URL ?? null),
    pids,
    notReady,
  };
}

export function summarizeStatus({ running, healthy, pids, notReady, home }: Status): string {
  if (healthy) return 'Perdure is running.';
  if (running) return `Perdure is waiting for ${notReady.join(', ') || 'its services'}. See \`perdure logs\`.`;
  if (Object.keys(pids).length === 0) return `Perdure is not running in ${home}. Start it with \`perdure up\`.`;
  return "Perdure's supervisor has died, so nothing restarts a service. Run `perdure up`, or `perdure down`.";
}

export function describeStatus(status: Status): string {
  const pids = Object.entries(status.pids).map(([name, pid]) => `${name} ${pid}`);
  if (pids.length === 0) return summarizeStatus(status);
  const facts = {
    Address: status.url,
    'Temporal UI': status.temporalUiUrl,
    Data: status.home,
    Processes: pids.join(', '),
  };
  const rows = Object.entries(facts).flatMap(([label, value]) => (value ? [['', label, value]] : []));
  return `${summarizeStatus(status)}\n${formatTable(rows)}`;
}
