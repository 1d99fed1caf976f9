import { createClient, type Client } from '../../client/index.ts';
import { messageOf } from '../../core/platform/errors.ts';
import { describeSettingsFiles } from '../../launcher/settings.js';
import type { Report } from '../output.ts';
import { ensureSecrets } from './home.ts';
import { readState } from './state.ts';

function ownerClient(home: string): Client {
  return createClient({ url: readState(home)?.url ?? '', token: ensureSecrets(home).ownerKey });
}

/** The running API is asked, since a stored provider may have been chosen over the one of the settings. */
export async function describeModelInForce(home: string): Promise<string> {
  return (await ownerClient(home).models.inForce()).description;
}

export async function nameSettingsAndModel(home: string, say: Report): Promise<void> {
  say(`Settings: ${describeSettingsFiles()}`);
  say(`Model: ${await describeModelInForce(home).catch((error: unknown) => `not known. ${messageOf(error)}`)}`);
}

/** There is no default password. Until the local owner has chosen one, each start prints a link for that. */
export async function offerFirstSignIn(home: string, say: Report): Promise<void> {
  if (!readState(home)) return;
  const { account } = ownerClient(home);
  try {
    if (!(await account.signInOptions()).awaitsOwner) return;
    say(`To use the console, choose your sign-in at this one-time link:\n  ${(await account.signInLink()).url}`);
  } catch (error) {
    say(`No sign-in link could be made; try \`perdure sign-in-link\`. ${messageOf(error)}`);
  }
}
