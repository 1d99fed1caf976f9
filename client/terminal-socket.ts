import type { TerminalNotice, TerminalRequest, TerminalSize } from '../contracts/terminals.ts';
import { ADDRESSES } from './addresses.ts';
import { delay, PerdureError, type Http } from './http.ts';
import { fillPath } from './methods.ts';

export interface AttachOptions {
  /**
   * The shell is held up while much is unfinished here. `replayed` marks what was printed before you attached: a
   * terminal's answers to queries in it must not be sent.
   */
  onOutput(output: Uint8Array, replayed: boolean): void | Promise<void>;
  onConnection?(connected: boolean): void;
}

const ACKNOWLEDGE_BYTES = 32 * 1024;
const MESSAGE_BYTES = 64 * 1024;
const PATIENCE_MS = 120_000;
const REFUSED_UPGRADES = 4;
/** The server, the worker or the sandbox is away, or the way to them has just broken. */
const PASSING = ['unreachable', 'unavailable', 'conflict', 'invalid'];

/** Rides out restarts of the server, with no output lost or repeated. What is typed meanwhile is sent afterwards. */
export class AttachedTerminal {
  /** The shell's exit code, or undefined after `detach`. It rejects when the terminal is gone or out of reach. */
  readonly ended: Promise<number | undefined>;
  readonly #options: AttachOptions;
  readonly #unsent: Uint8Array<ArrayBuffer>[] = [];
  #socket: WebSocket | undefined;
  #size: TerminalSize | undefined;
  #ready = false;
  #detached = false;
  #exitCode: number | undefined;
  #received = 0;
  #replayedUntil: number | undefined;

  constructor(http: Http, id: string, options: AttachOptions) {
    this.#options = options;
    this.ended = this.#follow(http, fillPath(ADDRESSES.terminals.attach, [id]));
  }

  write(keys: string | Uint8Array): void {
    const bytes = typeof keys === 'string' ? new TextEncoder().encode(keys) : new Uint8Array(keys);
    for (let at = 0; at < bytes.length; at += MESSAGE_BYTES) this.#unsent.push(bytes.subarray(at, at + MESSAGE_BYTES));
    this.#flush();
  }

  resize(size: TerminalSize): void {
    this.#size = size;
    this.#send({ type: 'resize', ...size });
  }

  /** Leaves the shell running. */
  detach(): void {
    this.#detached = true;
    this.#socket?.close();
  }

  async #follow(http: Http, path: string): Promise<number | undefined> {
    let [lostAt, refused] = [Date.now(), 0];
    for (let pause = 100; !this.#detached; pause = Math.min(pause * 2, 2000)) {
      const wasReady = await this.#listen(http.socket(path, { after: this.#received }));
      if (this.#exitCode !== undefined || this.#detached) break;
      if (wasReady) {
        [lostAt, pause] = [Date.now(), 100];
        this.#options.onConnection?.(false);
      }
      // A WebSocket never says why it failed. Asked plainly, the same address does.
      await http.send('GET', path, { patienceMs: 0 }).catch((error: unknown) => {
        if (!(error instanceof PerdureError && PASSING.includes(error.code))) throw error;
        refused = error.code === 'invalid' ? refused + 1 : 0;
        if (wasReady) refused = 0;
        if (refused === REFUSED_UPGRADES || Date.now() - lostAt > PATIENCE_MS) throw error;
      });
      await delay(pause);
    }
    return this.#exitCode;
  }

  /** Resolves when the socket has closed, with whether it ever worked. */
  async #listen(socket: WebSocket): Promise<boolean> {
    this.#socket = socket;
    let acknowledged = 0;
    let shown: Promise<unknown> = Promise.resolve();
    socket.binaryType = 'arraybuffer';
    socket.addEventListener('message', ({ data }) => {
      if (typeof data === 'string') return this.#notice(JSON.parse(data) as TerminalNotice);
      const output = new Uint8Array(data as ArrayBuffer);
      const offset = (this.#received += output.length);
      shown = Promise.resolve(this.#options.onOutput(output, offset <= (this.#replayedUntil ?? 0))).then(() => {
        if (offset - acknowledged >= ACKNOWLEDGE_BYTES) this.#send({ type: 'ack', offset: (acknowledged = offset) });
      });
    });
    await new Promise((resolve) => ['close', 'error'].forEach((event) => socket.addEventListener(event, resolve)));
    const wasReady = this.#ready;
    this.#ready = false;
    if (!this.#detached) await shown;
    return wasReady;
  }

  #notice(notice: TerminalNotice): void {
    if (notice.type === 'exit') this.#exitCode = notice.exitCode;
    if (notice.type !== 'ready') return;
    this.#ready = true;
    this.#received = notice.offset;
    this.#replayedUntil ??= notice.liveFrom;
    if (this.#size) this.resize(this.#size);
    this.#flush();
    this.#options.onConnection?.(true);
  }

  #flush(): void {
    if (this.#isOpen()) for (const keys of this.#unsent.splice(0)) this.#socket?.send(keys);
  }

  #send(request: TerminalRequest): void {
    if (this.#isOpen()) this.#socket?.send(JSON.stringify(request));
  }

  #isOpen(): boolean {
    return this.#ready && this.#socket?.readyState === WebSocket.OPEN;
  }
}
