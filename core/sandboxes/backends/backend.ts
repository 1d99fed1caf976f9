import type { Duplex } from 'node:stream';
import { Refusal } from '../../platform/errors.ts';
import type { ProgramSet } from '../on-need/sets.ts';

export interface SandboxLimits {
  memoryMb: number;
  cpus: number;
  /** Processes and threads together. */
  processes: number;
  /** /workspace and /tmp together. */
  diskMb: number;
}

export const DEFAULT_LIMITS: SandboxLimits = { memoryMb: 4096, cpus: 2, processes: 1024, diskMb: 20_000 };

export interface SandboxSpec {
  id: string;
  /** A workspace's own Docker image. */
  image?: string;
  limits: SandboxLimits;
}

/** Tells a person about slow work, such as an install. */
export type Report = (text: string) => void;

export interface ReadOnlyFile {
  /** Relative, and already checked not to lead out of its folder. */
  path: string;
  content: Buffer;
}

export interface AgentFile extends ReadOnlyFile {
  /** Makes it a symbolic link. */
  linkTo?: string;
}

export interface SandboxBackend {
  name: 'bubblewrap' | 'docker';
  /** Installs programs or builds the image, unless that is done. */
  prepare(report: Report): Promise<void>;
  /** Leaves a running sandbox alone, restarts a dead one on its local files, or else creates it empty. */
  start(spec: SandboxSpec, report: Report): Promise<void>;
  /** A byte stream to the sandbox's agent. */
  open(id: string): Promise<Duplex>;
  /** Shows files to a running sandbox in /perdure/skills/<name>, which it cannot change, until it next starts. */
  putReadOnly(id: string, name: string, files: ReadOnlyFile[]): Promise<void>;
  /** Makes /mnt/skills/public/<alias> lead to that folder. */
  aliasReadOnly(id: string, name: string, alias: string): Promise<void>;
  removeReadOnly(id: string, name: string): Promise<void>;
  hasSet(set: ProgramSet): Promise<boolean>;
  /** Builds it, and shows it whole in /perdure/sets to every sandbox, also those that are running. */
  addSet(set: ProgramSet, report: Report): Promise<void>;
  /** Its processes end, its files stay. */
  stop(id: string): Promise<void>;
  /** Stops it, and deletes what is in its /tmp. */
  emptyScratch(id: string): Promise<void>;
  /** Its files go too. */
  destroy(id: string): Promise<void>;
  /** The sandboxes of this PERDURE_HOME only. */
  list(): Promise<{ id: string; running: boolean }[]>;
  /** Which limits this host enforces, a sentence each. */
  describeLimits(): Promise<string[]>;
}

/** Ids become names of folders and containers. */
export function checkedId(id: string): string {
  if (!/^[a-z\d][\w-]{0,99}$/i.test(id)) throw new Refusal('invalid', `"${id}" is not a sandbox id.`);
  return id;
}
