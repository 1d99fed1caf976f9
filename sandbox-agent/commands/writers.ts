import { statfsSync } from 'node:fs';
import { WORKSPACE } from '../../contracts/sandbox-protocol-constants.ts';
import type { Writer, Writers } from '../../contracts/writers.ts';
import type { Routes } from '../server.ts';
import { fieldOf, listProc, listProcesses, readProc } from './processes.ts';

/** Linux counts no write to this file system. */
const TMPFS = 0x01021994;
/** The LibreOffice that office-convert leaves running. It writes only to /tmp. */
const WARM_OFFICE = 'perdure-office';

const callsBySession = new Map<number, string>();

export function noteSession(session: number, callId: string): void {
  callsBySession.set(session, callId);
}

/** Tells the worker who else may have changed files while a call ran. */
export const writerRoutes: Routes = { 'GET /writers': (): Writers => ({ writers: listWriters() }) };

function listWriters(): Writer[] {
  const countsWrites = statfsSync(WORKSPACE).type !== TMPFS;
  const sessions = Map.groupBy(listProcesses(), ({ session }) => session);
  for (const session of callsBySession.keys()) if (!sessions.has(session)) callsBySession.delete(session);
  return [...sessions].flatMap(([session, members]) => {
    const callId = callsBySession.get(session) ?? null;
    // The browser, connectors and Docker's relay are Perdure's own, and act only within a call.
    if (!callId && members.some(({ parent }) => parent === process.pid || parent === 0)) return [];
    if (!callId && members.some(({ name }) => name === WARM_OFFICE)) return [];
    const ran = sum(members.map(({ pid }) => runningTimeOf(pid)));
    return [{ session, callId, ran, activity: countsWrites ? sum(members.map(({ pid }) => activityOf(pid))) : ran }];
  });
}

/** `rm` and `mv` write no bytes, but their page faults are added to the shell that waited for them. */
function activityOf(pid: number): number {
  const stat = readProc(`${pid}/stat`);
  const childFaults = stat.slice(stat.lastIndexOf(')') + 2).split(' ')[8];
  return Number(childFaults ?? 0) + fieldOf(readProc(`${pid}/io`), 'write_bytes');
}

/** Where the kernel does not tell, it is a number that always moves. */
function runningTimeOf(pid: number): number {
  const threads = listProc(`${pid}/task`).map((id) => Number.parseInt(readProc(`${pid}/task/${id}/schedstat`)));
  return sum(threads) || performance.now();
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
