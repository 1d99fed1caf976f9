import type { DevTools, BrowserGone } from './devtools.ts';
import { noteStorageChange } from './profile.ts';

interface Request {
  requestId: string;
  type?: string;
  frameId?: string;
}

interface Exception {
  exceptionDetails: { text: string; exception?: { description?: string } };
}

/** What a page waits for before it shows its content. Event streams, pictures and media are not. */
const AWAITED_REQUESTS = new Set(['Document', 'Script', 'Stylesheet', 'XHR', 'Fetch']);
const MAX_ERRORS = 3;
const MAX_EVENTS = 20;
const VIEWPORT = { width: 1280, height: 800, deviceScaleFactor: 1, mobile: false };

/** One conversation's use of the browser. */
export class Visit {
  /** A page, then each window that it opened. The last is the one in use. */
  tabs: Tab[] = [];
  /** Those under way. */
  readonly downloads = new Set<string>();
  /** Whether a page's question is answered yes. */
  accept = false;
  isBusy = false;
  /** Refs are never used twice, so that one from an earlier page cannot hit something else. */
  lastRef = 0;
  #events = new Set<string>();

  /** Keeps it for the next result. */
  tell(event: string): void {
    if (this.#events.size < MAX_EVENTS) this.#events.add(event.replaceAll(/\s+/g, ' ').slice(0, 400));
  }

  takeEvents(): string[] {
    const events = [...this.#events];
    this.#events = new Set();
    return events;
  }
}

/** One page, and what is known of it from its events. */
export class Tab {
  readonly targetId: string;
  readonly sessionId: string;
  readonly visit: Visit;
  readonly ready: Promise<unknown>;
  readonly frames = new Set<string>();
  /** When each awaited request began. */
  readonly requests = new Map<string, number>();
  /** By the id of a DOM node, for this document. */
  readonly refs = new Map<number, string>();
  lastOutline = '';
  isLoading = false;
  lastActivity = 0;
  /** The input that asked for a file. */
  fileChooser: number | undefined;
  readonly #devtools: DevTools;
  #errors = 0;

  constructor(devtools: DevTools, visit: Visit, { targetId, sessionId }: { targetId: string; sessionId: string }) {
    [this.#devtools, this.sessionId, this.targetId, this.visit] = [devtools, sessionId, targetId, visit];
    this.frames.add(targetId);
    this.#watchLoading();
    this.#watchInterruptions();
    this.#watchStorage();
    this.ready = Promise.allSettled([
      this.send('Page.enable'),
      this.send('Runtime.enable'),
      this.send('DOMStorage.enable'),
      this.send('Network.enable', { maxTotalBufferSize: 0, maxResourceBufferSize: 0 }),
      this.send('Page.setInterceptFileChooserDialog', { enabled: true }),
      this.send('Emulation.setFocusEmulationEnabled', { enabled: true }),
      this.send('Emulation.setDeviceMetricsOverride', VIEWPORT),
      this.send('Runtime.runIfWaitingForDebugger'),
    ]);
  }

  get gone(): BrowserGone | undefined {
    return this.#devtools.whyGone(this.sessionId);
  }

  send<Result = unknown>(method: string, params?: object): Promise<Result> {
    return this.#devtools.send<Result>(method, params, this.sessionId);
  }

  close(why = 'The page has closed.'): void {
    this.#devtools.end(why, this.sessionId);
  }

  #on<Params>(method: string, listener: (params: Params) => void): void {
    this.#devtools.on(method, listener, this.sessionId);
  }

  #watchLoading(): void {
    const loading =
      (isLoading: boolean) =>
      ({ frameId }: { frameId: string }): void => {
        this.frames.add(frameId);
        if (frameId === this.targetId) [this.isLoading, this.lastActivity] = [isLoading, performance.now()];
      };
    this.#on('Page.frameStartedLoading', loading(true));
    this.#on('Page.frameStoppedLoading', loading(false));
    this.#on<{ frame: { id: string } }>('Page.frameNavigated', ({ frame }) => {
      if (frame.id !== this.targetId) return;
      this.refs.clear();
      this.requests.clear();
      [this.lastOutline, this.#errors] = ['', 0];
    });
    this.#on<Request>('Network.requestWillBeSent', ({ requestId, type = '' }) => {
      if (AWAITED_REQUESTS.has(type)) this.requests.set(requestId, performance.now());
    });
    for (const ending of ['Network.loadingFinished', 'Network.loadingFailed']) {
      this.#on<Request>(ending, ({ requestId }) => {
        if (this.requests.delete(requestId)) this.lastActivity = performance.now();
      });
    }
    this.#on<Request & { response: { status: number } }>('Network.responseReceived', ({ type, frameId, response }) => {
      if (type === 'Document' && frameId === this.targetId && response.status >= 400)
        this.visit.tell(`The server answered ${response.status}.`);
    });
  }

  /** Only during a call: a page that keeps writing by itself must not hold up every snapshot. */
  #watchStorage(): void {
    for (const change of ['ItemAdded', 'ItemUpdated', 'ItemRemoved', 'ItemsCleared']) {
      this.#on<{ storageId: { isLocalStorage: boolean } }>(`DOMStorage.domStorage${change}`, ({ storageId }) => {
        if (storageId.isLocalStorage && this.visit.isBusy) noteStorageChange();
      });
    }
  }

  #watchInterruptions(): void {
    const { visit, targetId } = this;
    this.#on<{ type: string; message: string }>('Page.javascriptDialogOpening', ({ type, message }) => {
      const isQuestion = type === 'confirm' || type === 'prompt';
      const accept = !isQuestion || visit.accept;
      const answer = accept ? 'Answered yes' : 'Answered no (repeat the step with accept for yes)';
      if (type !== 'beforeunload') visit.tell(isQuestion ? `${answer} to: ${message}` : `The page said: ${message}`);
      this.send('Page.handleJavaScriptDialog', { accept }).catch(() => {});
    });
    this.#on<Exception>('Runtime.exceptionThrown', ({ exceptionDetails: { text, exception } }) => {
      if (++this.#errors <= MAX_ERRORS) visit.tell(`A script failed: ${exception?.description ?? text}`);
    });
    this.#on<{ backendNodeId: number }>(
      'Page.fileChooserOpened',
      (opened) => (this.fileChooser = opened.backendNodeId),
    );
    this.#on('Inspector.targetCrashed', () => this.close('The page crashed, perhaps for lack of memory.'));
    this.#on('gone', () => void this.#devtools.send('Target.closeTarget', { targetId }).catch(() => {}));
  }
}
