import type { SitePage } from '../../tests/support/local-site.ts';
import { createRandom, type Random } from './random.ts';
import type { Files, Sandbox } from './sandbox.ts';

export const AREAS = ['basics', 'analysis', 'documents', 'code', 'research'] as const;
export type Area = (typeof AREAS)[number];

/** What is wrong with an outcome, or nothing. */
export type Fault = string | undefined;

/** What a completed run left behind. */
export interface Outcome {
  answer: string;
  /** Nothing if the sandbox has no such file. */
  file: (path: string) => Promise<Buffer | undefined>;
  /** The files right inside a folder, by name. */
  filesIn: (folder: string) => Promise<Files>;
  /** The newest version of each file that the agent handed over. */
  presented: () => Promise<{ name: string; content: Buffer }[]>;
  /** How many helpers the lead started. */
  helpers: () => Promise<number>;
}

/** A task with the data of one try. */
export interface Problem {
  prompt: string;
  /** Attached under these names. */
  files?: Files;
  /** All of the web that the run can reach. */
  pages?: Record<string, SitePage>;
  fault: (outcome: Outcome, sandbox: Sandbox) => Promise<Fault> | Fault;
}

export interface Task {
  name: string;
  area: Area;
  make: (random: Random, sandbox: Sandbox) => Promise<Problem> | Problem;
}

export interface Try {
  task: Task;
  seed: number;
  /** From 1. */
  number: number;
}

/** The data depends on nothing else, so neither the model nor the choice of other tasks changes it. */
export async function makeProblem({ task, seed, number }: Try, sandbox: Sandbox): Promise<Problem> {
  return task.make(createRandom(`${seed}/${task.name}/${number}`), sandbox);
}
