import { now, type Database } from '../platform/database.ts';

export async function sweepSignIns(db: Database): Promise<void> {
  for (const table of [
    'sessions',
    'signInStates',
    'signInAttempts',
    'signInLinks',
    'invitations',
    'requestReceipts',
  ] as const) {
    await db.deleteFrom(table).where('expiresAt', '<', now).execute();
  }
}
