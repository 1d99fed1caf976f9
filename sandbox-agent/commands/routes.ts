import { mkdirSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { attempt } from '../../contracts/attempt.ts';
import type { CommandEvent, CommandRequest, CommandResult } from '../../contracts/sandbox-protocol.ts';
import { USER_DATA } from '../../contracts/user-data.ts';
import { describeFailure, Failure, toFailure } from '../failure.ts';
import type { Journal } from '../journal.ts';
import type { Guard } from '../limits/guard.ts';
import type { Routes } from '../server.ts';
import { untilReleased } from './hold-still.ts';
import { LiveOutput } from './live-output.ts';
import { recordOutput } from './output.ts';
import { createPipeSupply } from './pipes.ts';
import { runShell } from './shell.ts';

const SPILL_FOLDER = '/tmp/perdure-output';

export function commandRoutes(journal: Journal, guard: Guard, beforeEach: () => void): Routes {
  const takePipe = createPipeSupply();
  const running = new Map<string, LiveOutput>();

  async function run(request: CommandRequest, live: LiveOutput, stop: AbortSignal): Promise<CommandResult> {
    if (stop.aborted) return { output: '', ending: 'stopped', exitCode: null, signal: null };
    if (request.command.includes('\0')) {
      throw new Failure('invalid', "A command cannot hold a NUL character. Write it as printf '\\0'.");
    }
    await untilReleased();
    guard.beforeCommand();
    beforeEach();
    // Not even `mkdir -p` gets through a link that leads nowhere.
    if (request.command.includes('/mnt/'))
      for (const folder of Object.values(USER_DATA)) attempt(() => mkdirSync(folder));
    const record = recordOutput(SPILL_FOLDER, request.callId);
    try {
      const ending = await runShell(request, await takePipe(), stop, (chunk) => {
        record.add(chunk);
        live.add(chunk);
      });
      return { ...ending, output: record.finish(), notice: await guard.takeNotice() };
    } catch (error) {
      throw toFailure(error, 'start the command');
    }
  }

  /** Starts the command or attaches to it. The worker's going away ends only the watching. */
  function attach(request: CommandRequest): PassThrough {
    const events = new PassThrough();
    const send = (event: CommandEvent): void => {
      if (!events.destroyed) events.write(`${JSON.stringify(event)}\n`);
    };
    const live = running.get(request.callId) ?? new LiveOutput();
    running.set(request.callId, live);
    let watched = false;
    const unwatch = live.watch((output) => {
      watched = true;
      send({ output });
    });
    events.on('close', unwatch);
    void journal
      .once(request.callId, (stop) => run(request, live, stop))
      .then(
        (result) => {
          if (!watched && result.output) send({ output: result.output });
          send({ result });
        },
        (error) => send({ failure: describeFailure(error) }),
      )
      .finally(() => {
        running.delete(request.callId);
        events.end();
      });
    return events;
  }

  return {
    'POST /commands': async (request) => attach(await request.json<CommandRequest>()),
    'POST /calls/stop': async (request) => {
      const { callId } = await request.json<{ callId: string }>();
      await journal.stop(callId);
      return {};
    },
  };
}
