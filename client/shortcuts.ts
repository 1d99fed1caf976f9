import type { WithSeen } from '../contracts/common.ts';
import type { EndEvent, RunEvent } from '../contracts/events.ts';
import type { Imported, MemoryFormat } from '../contracts/memory.ts';
import type { NetworkPolicy, NetworkRulesInput } from '../contracts/network.ts';
import type { Policies, PolicyInput, PolicyScope } from '../contracts/policy.ts';
import type { SandboxAction, SandboxOperation } from '../contracts/sandboxes.ts';
import type { AddedSkills, AddSkillsOptions, SkillFileChange } from '../contracts/skills.ts';
import type { Upload } from '../contracts/uploads.ts';
import { delay, PerdureError, randomKey, type Http } from './http.ts';
import type { Methods } from './methods.ts';
import { AttachedTerminal, type AttachOptions } from './terminal-socket.ts';

type Abortable = { signal?: AbortSignal };
type Settings = Methods['settings'];

/** The methods that take several requests, or other arguments than their route. */
export interface Shortcuts {
  /** A start is sent with an idempotency key, so it is repeated safely if the server restarts. */
  runs: Pick<Methods['runs'], 'start' | 'retry'> & {
    /** Waits for the event that ends the run. */
    result(runId: string, options?: Abortable): Promise<EndEvent>;
  };
  sandboxes: {
    settings: Settings['sandbox'];
    changeSettings: Settings['setSandbox'];
    /** Resolves when it is done, and rejects with the cause if it fails. `onWait` hears why it has not begun. */
    operate(
      id: string,
      action: SandboxAction,
      options?: { onWait?: (reason: string) => void },
    ): Promise<SandboxOperation>;
  };
  terminals: { attach(id: string, options: AttachOptions): AttachedTerminal };
  files: {
    /** In Node, `fs.openAsBlob` streams a file from disk. */
    upload(name: string, content: Blob, options?: Abortable): Promise<Upload>;
  };
  skills: {
    /** A zip of one or more skills, or a Markdown file. */
    upload(name: string, content: Blob, options?: Partial<AddSkillsOptions>): Promise<AddedSkills>;
    /** Without `from`, every file of the version in full. */
    diff(id: string, versions: { from?: number; to: number }): Promise<SkillFileChange[]>;
  };
  memory: { import(file: Blob, format?: MemoryFormat): Promise<Imported> };
  policy: { set(scope: PolicyScope, policy: WithSeen<PolicyInput>): Promise<Policies> };
  network: { set(level: keyof NetworkPolicy, rules: WithSeen<NetworkRulesInput>): Promise<NetworkPolicy> };
  models: { routing: Settings['models']; setRouting: Settings['setModels'] };
  workspaces: Pick<Settings, 'retention' | 'setRetention'>;
}

const SETTERS = { workspace: 'setWorkspace', organization: 'setOrganization' } as const;

export function createShortcuts(methods: Methods, http: Http): Shortcuts {
  const { runs, sandboxes, files, skills, memory, policy, network, settings } = methods;
  return {
    runs: {
      start: (request) => runs.start({ ...request, idempotencyKey: request.idempotencyKey ?? randomKey() }),
      retry: (id, request) => runs.retry(id, { ...request, idempotencyKey: request?.idempotencyKey ?? randomKey() }),
      async result(runId, options) {
        let last: EndEvent | undefined;
        for await (const event of runs.events(runId, options)) if (isEndEvent(event)) last = event;
        if (last) return last;
        throw new PerdureError('unexpected_response', `The events of ${runId} ended before the run did.`);
      },
    },
    sandboxes: {
      settings: settings.sandbox,
      changeSettings: settings.setSandbox,
      async operate(id, action, { onWait } = {}) {
        let operation = await sandboxes.operate(id, action);
        for (let pause = 50; operation.status === 'pending'; pause = Math.min(pause * 1.5, 1000)) {
          await delay(pause);
          const told = operation.waitingFor;
          operation = await sandboxes.operation(operation.id);
          if (operation.waitingFor && operation.waitingFor !== told) onWait?.(operation.waitingFor);
        }
        if (operation.error) throw new PerdureError('operation_failed', operation.error);
        return operation;
      },
    },
    terminals: { attach: (id, options) => new AttachedTerminal(http, id, options) },
    files: { upload: (name, content, options) => files.upload(content, { name }, options) },
    skills: {
      upload: (name, content, options) => skills.upload(content, { ...options, name }),
      diff: (id, { from, to }) => skills.diff(id, to, { from }),
    },
    memory: { import: (file, format) => memory.import(file, { format }) },
    policy: { set: (scope, rules) => policy[SETTERS[scope]](rules) },
    network: { set: (level, rules) => network[SETTERS[level]](rules) },
    models: { routing: settings.models, setRouting: settings.setModels },
    workspaces: { retention: settings.retention, setRetention: settings.setRetention },
  };
}

export function isEndEvent(event: RunEvent): event is EndEvent {
  return event.type === 'run.completed' || event.type === 'run.failed' || event.type === 'run.stopped';
}
