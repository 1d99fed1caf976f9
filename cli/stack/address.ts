import { publicUrl } from '../../core/platform/addresses.ts';
import type { Config } from '../../core/platform/config.ts';
import { messageOf, Refusal } from '../../core/platform/errors.ts';
import { claimPort, isFree, readPorts } from './ports.ts';

/** Refuses if the API could not listen. Its port is `picked` by us if it is 0, or was once and none is named since. */
export async function checkPort(config: Config): Promise<{ picked: boolean }> {
  const { PERDURE_HOME: home, PERDURE_HOST: host, PERDURE_PORT: port } = config;
  const picked = port === 0 || (!process.env.PERDURE_PORT && 'api' in readPorts(home));
  const free = await isFree(host, picked ? 0 : port).catch((cause: unknown) => {
    const message = `Perdure cannot listen on ${host} (${messageOf(cause)}). Check PERDURE_HOST and PERDURE_PORT.`;
    throw new Refusal('invalid', message, { cause });
  });
  if (free) return { picked };
  throw new Refusal(
    'conflict',
    `Port ${port} on ${host} is already in use. Stop what listens there, or set PERDURE_PORT to another port (0 picks a free one).`,
  );
}

/** The API's port, and the address at which this machine reaches it. */
export async function chooseAddress(config: Config): Promise<{ port: number; url: string }> {
  const { picked } = await checkPort(config);
  const port = picked ? await claimPort(config.PERDURE_HOME, 'api', config.PERDURE_HOST) : config.PERDURE_PORT;
  return { port, url: publicUrl({ PERDURE_HOST: config.PERDURE_HOST, PERDURE_PORT: port }) };
}
