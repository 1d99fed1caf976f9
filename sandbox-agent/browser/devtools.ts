import { EventEmitter } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { Failure } from '../failure.ts';

/** Chromium turned a command down, as it does when an element or a frame has gone. */
export class Rejected extends Error {}

/** The browser or the tab is of no more use. */
export class BrowserGone extends Failure {
  constructor(message: string) {
    super('conflict', message);
  }
}

interface Message {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string };
}

interface Pending {
  sessionId: string;
  resolve(result: unknown): void;
  reject(error: Error): void;
}

const ANSWER_SECONDS = 45;
const BROWSER = '';

/** The DevTools protocol over Chromium's pipes, where each message is JSON that ends in NUL. No port is opened. */
export class DevTools {
  readonly #input: Writable;
  readonly #events = new EventEmitter();
  readonly #pending = new Map<number, Pending>();
  readonly #ended = new Map<string, BrowserGone>();
  #lastId = 0;

  constructor(input: Writable, output: Readable) {
    this.#input = input.on('error', () => {});
    let unfinished = '';
    output.on('error', () => {});
    output.setEncoding('utf8').on('data', (text: string) => {
      const [first = '', ...others] = text.split('\0');
      const messages = [unfinished + first, ...others];
      unfinished = messages.pop() ?? '';
      for (const message of messages) this.#receive(JSON.parse(message) as Message);
    });
  }

  send<Result = unknown>(method: string, params: object = {}, sessionId = BROWSER): Promise<Result> {
    const gone = this.whyGone(sessionId);
    if (gone) return Promise.reject(gone);
    const id = ++this.#lastId;
    const { promise, resolve, reject } = Promise.withResolvers<unknown>();
    const frozen = `The ${sessionId ? 'page' : 'browser'} did not respond for ${ANSWER_SECONDS} s, and was closed.`;
    const timer = setTimeout(() => this.end(frozen, sessionId), ANSWER_SECONDS * 1000);
    this.#pending.set(id, { sessionId, resolve, reject });
    this.#input.write(`${JSON.stringify({ id, method, params, sessionId: sessionId || undefined })}\0`);
    return promise.finally(() => {
      clearTimeout(timer);
      this.#pending.delete(id);
    }) as Promise<Result>;
  }

  /** Besides Chromium's own events there is `gone`, once. */
  on<Params>(method: string, listener: (params: Params) => void, sessionId = BROWSER): void {
    this.#events.on(`${sessionId} ${method}`, listener);
  }

  whyGone(sessionId = BROWSER): BrowserGone | undefined {
    return this.#ended.get(BROWSER) ?? this.#ended.get(sessionId);
  }

  /** Fails all that waits on a tab, or on the whole browser, now and from now on. */
  end(why: string, sessionId = BROWSER): void {
    if (this.whyGone(sessionId)) return;
    const gone = new BrowserGone(why);
    this.#ended.set(sessionId, gone);
    for (const pending of this.#pending.values()) {
      if (sessionId === BROWSER || pending.sessionId === sessionId) pending.reject(gone);
    }
    this.#events.emit(`${sessionId} gone`);
    for (const name of this.#events.eventNames()) {
      if (String(name).startsWith(`${sessionId} `)) this.#events.removeAllListeners(name);
    }
  }

  #receive({ id, sessionId = BROWSER, method, params, result, error }: Message): void {
    if (id === undefined) this.#events.emit(`${sessionId} ${method}`, params);
    else if (error) this.#pending.get(id)?.reject(new Rejected(error.message));
    else this.#pending.get(id)?.resolve(result);
  }
}

/** For a command about something that may have gone meanwhile. */
export function unlessRejected<Result>(answer: Promise<Result>): Promise<Result | undefined> {
  return answer.catch((error: unknown) => (error instanceof Rejected ? undefined : Promise.reject(error)));
}
