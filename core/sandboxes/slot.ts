import { now } from '../platform/database.ts';
import type { AgentConnection } from './agent-connection.ts';
import type { Report } from './backends/backend.ts';
import { openSandbox, type OpenDeps, type OpenSandbox, type Replacement } from './open.ts';
import { place, updateHeld } from './placement.ts';

type Work<T> = (sandbox: OpenSandbox) => Promise<T>;

export interface SlotDeps extends OpenDeps {
  /** Called before a sandbox starts, to keep within the host's cap. */
  makeRoom(sandboxId: string): Promise<void>;
}

/** `stopped` frees its memory and keeps its local files. `away` destroys those too. */
export type IdleState = 'stopped' | 'away';

const LAST_USE_PRECISION_MS = 10_000;

/** One sandbox on this host. Many may use it at once; opening it and putting it away take turns. */
export class Slot {
  readonly #deps: SlotDeps;
  readonly #id: string;
  readonly #uses = new Set<Promise<unknown>>();
  #turn: Promise<unknown> = Promise.resolve();
  #waiting = 0;
  #isAlone = false;
  #watchers = 0;
  #watchedAt = 0;
  #open: OpenSandbox | undefined;

  constructor(deps: SlotDeps, sandboxId: string) {
    this.#deps = deps;
    this.#id = sandboxId;
  }

  get busy(): boolean {
    return this.#uses.size > 0 || this.#waiting > 0;
  }

  /** Something is opening it, putting it away, or replacing its files. */
  get inTurns(): boolean {
    return this.#waiting > 0;
  }

  /** Whether a preview or a terminal has been open within so many seconds. */
  watchedWithin(seconds: number): boolean {
    return this.#watchers > 0 || Date.now() - this.#watchedAt < seconds * 1000;
  }

  /** Keeps it from counting as idle until the result is called. Unlike a use, this holds up no recycle or restore. */
  keepAwake(): () => void {
    this.#watchers++;
    return () => {
      this.#watchers--;
      this.#watchedAt = Date.now();
    };
  }

  /** For ending a command, which must not queue behind something that waits for that command. */
  get connection(): AgentConnection | undefined {
    return this.#open?.connection.closed === false ? this.#open.connection : undefined;
  }

  /** Opens the sandbox if it is not open. `report` hears of slow preparation, such as building an image. */
  async use<T>(work: Work<T>, report?: Report): Promise<T> {
    if (this.#isAlone) report?.('Waiting while the sandbox is restored or put away');
    const { result } = await this.#inTurn(async () => {
      const result = work(await this.#ensureOpen(report));
      this.#uses.add(result);
      return { result };
    });
    return result.finally(() => this.#uses.delete(result));
  }

  /**
   * For work that replaces every file with those of a snapshot, or with none. The sandbox is started afresh, so that no
   * background process writes meanwhile, and from the replacement if its own last snapshot is damaged.
   */
  useToReplace<T>(replacement: Replacement, work: Work<T>): Promise<T> {
    return this.#alone(async () => work(await this.#restart(replacement)));
  }

  /** Local files are destroyed only once a snapshot holds them. */
  putAway(rest: IdleState): Promise<void> {
    const { db, backend } = this.#deps;
    return this.#alone(async () => {
      const { saver, placement } = await this.#restart();
      try {
        await saver.record({ kind: 'checkpoint', title: 'Put away' });
      } finally {
        await this.#stop();
        await updateHeld(db, placement, { state: 'stopped' });
      }
      if (rest === 'stopped') return;
      await updateHeld(db, placement, { state: 'away', hostId: null, generation: placement.generation + 1 });
      await backend.destroy(this.#id);
    });
  }

  /** Destroys what is here if the sandbox has moved or been deleted, commands and all. */
  reapIfOrphaned(): Promise<void> {
    const { db, backend, hostId } = this.#deps;
    return this.#inTurn(async () => {
      const row = await db.selectFrom('sandboxes').select('hostId').where('id', '=', this.#id).executeTakeFirst();
      if (row?.hostId === hostId) return;
      this.disconnect();
      await backend.destroy(this.#id);
    });
  }

  disconnect(): void {
    this.#open?.connection.close();
    this.#open = undefined;
  }

  async #stop(): Promise<void> {
    this.disconnect();
    await this.#deps.backend.stop(this.#id);
  }

  /** It takes the place that it had, or holds one only briefly, so the host's cap is not consulted. */
  async #restart(replacement?: Replacement): Promise<OpenSandbox> {
    const placement = await place(this.#deps.db, this.#id, this.#deps.hostId);
    await this.#open?.saver.saveFinished().catch(() => {});
    await this.#stop();
    // A reset is the way out of a full disk, so it makes room before anything needs some.
    if (replacement?.snapshotId === null) await this.#deps.backend.emptyScratch(this.#id);
    this.#open = await openSandbox(this.#deps, placement, { replacement });
    return this.#open;
  }

  /** Waits for a moment when nothing uses the sandbox. New uses are held back only from then on, not by the wait. */
  async #alone<T>(work: () => Promise<T>): Promise<T> {
    for (;;) {
      const done = await this.#inTurn(async () => {
        if (this.#uses.size > 0) return undefined;
        this.#isAlone = true;
        return { result: await work().finally(() => (this.#isAlone = false)) };
      });
      if (done) return done.result;
      await Promise.allSettled(this.#uses);
    }
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    this.#waiting++;
    const done = this.#turn.then(work).finally(() => this.#waiting--);
    this.#turn = done.catch(() => {});
    return done;
  }

  async #ensureOpen(report?: Report): Promise<OpenSandbox> {
    const { db, hostId } = this.#deps;
    const placement = await place(db, this.#id, hostId);
    if (Date.now() - placement.lastUsedAt.getTime() > LAST_USE_PRECISION_MS) {
      await db.updateTable('sandboxes').set({ lastUsedAt: now }).where('id', '=', this.#id).execute();
    }
    if (this.#open && this.connection && this.#open.placement.generation === placement.generation) {
      return Object.assign(this.#open, { placement });
    }
    this.disconnect();
    await this.#deps.makeRoom(this.#id);
    this.#open = await openSandbox(this.#deps, placement, { report });
    return this.#open;
  }
}
