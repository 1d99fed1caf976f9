import type { z } from 'zod';
import type { AgentRole } from '../../contracts/agent.ts';
import type { ToolView } from '../../contracts/tool-views.ts';
import type { CallRef, Wait } from '../../contracts/workflows.ts';
import type { FileVersions } from '../conversations/messages.ts';
import type { ModelImage, ModelTool } from '../models/model.ts';
import type { Row } from '../platform/database.ts';
import type { ActiveRun, OpenCall } from '../runs/active-run.ts';
import type { Entry } from '../runs/transcript.ts';
import type { CallSandbox } from '../sandboxes/call-sandbox.ts';
import type { OpenSandbox } from '../sandboxes/open.ts';
import type { Redactor } from '../secrets/redactor.ts';

export interface ToolResult {
  /** For the model. */
  text: string;
  /** Read in place of `text` for as long as the conversation is the asker's alone. Nobody is shown it. */
  personal?: string;
  images?: ModelImage[];
  /** For the screen. */
  view?: ToolView;
  failed?: boolean;
  /** The newest result under this name is never cut, and outlasts compaction. */
  pin?: string;
  files?: FileVersions;
}

/** In place of a result. The workflow waits at no cost, and then the tool runs again from its start. */
export interface Waiting {
  wait: Wait;
}

/** What a run began with, and keeps to its end. */
type RunSetup = Row<'runSetups'>['setup'];

/** What belongs to one call. Anything else that a tool needs, it takes when it is made. */
export interface ToolContext {
  ref: CallRef;
  run: ActiveRun;
  call: OpenCall;
  setup: Pick<RunSetup, 'limits' | 'roles' | 'skills'>;
  /** Whom the call acts as, for network rules and the audit log. */
  caller: { workspaceId: string; memberId: string; sandboxId: string; runId: string };
  /** Aborts when this attempt is given up. Another may follow. */
  signal: AbortSignal;
  /** How many bytes of the result the model will see uncut. */
  room: number;
  /** Results are redacted anyway. This is for what a tool stores itself. */
  redact: Redactor;
  progress: (text: string) => void;
  transcript: () => Promise<Entry[]>;
  /** Those that the run is offered, by name. */
  tools: ReadonlyMap<string, Tool>;
}

export interface SandboxToolContext extends ToolContext {
  /** Bound to this call: asking again after a crash attaches to what the first attempt started. */
  sandbox: CallSandbox & OpenSandbox;
}

/** What a tool may do, from which ordering, retries and snapshots follow. A thrown Refusal becomes a failed result. */
export type Action<Input> = PlainAction<Input> | SandboxAction<Input>;

interface PlainAction<Input> {
  /**
   * - `none` is safe to repeat;
   * - `ordered` is too, but keeps its place among the calls that change things;
   * - `external` may change something elsewhere: in order, and never sent again by an attempt that finds it begun.
   */
  effect: 'none' | 'ordered' | 'external';
  run(input: Input, context: ToolContext): Promise<ToolResult | Waiting>;
}

interface SandboxAction<Input> {
  /**
   * - `reads` looks at the sandbox, and is safe to repeat;
   * - `sandbox` may change it: such calls run in order, at most once, with a snapshot after.
   */
  effect: 'reads' | 'sandbox';
  /** A later attempt cannot attach to the call, and so treats it as it does an `external` one. */
  unjournalled?: boolean;
  run(input: Input, context: SandboxToolContext): Promise<ToolResult>;
}

/** `listedAs` tells apart several that share one tool's name, and is what to search for. */
export type Searchable = ModelTool & { ownName?: string; listedAs?: string };

/** What a tool adds to the system prompt of a run that has it. */
export interface Guidance {
  /** A rule for that stage of the work. */
  start?: string;
  work?: string;
  finish?: string;
  answer?: string;
  /** A section of its own: the title, and then its lines. `skills` has a line for each. */
  section?: (choices: { roles: AgentRole[]; skills: string[] }) => string[];
  /** Rules for a small model, which is shown none of the others. */
  short?: string[];
}

interface Description<Input extends z.ZodType> {
  name: string;
  description: string;
  input: Input;
  /** One line for people. */
  title(input: z.infer<Input>): string;
  guidance?: Guidance;

  /** Makes it one of the few that a small model is always shown, in these words and with its required parameters. */
  brief?: string;
  /** Further entries under which a small model's search finds it. */
  alsoFoundAs?: (skills: string[]) => Searchable[];
  /** Its JSON Schema, where that does not come from `input`. */
  parameters?: Record<string, unknown>;
  /** It passes its arguments on, so a number that a double would change reaches it as an ExactNumber. */
  exactNumbers?: boolean;
  /** For Temporal's history, in place of a name that the model made up. */
  summary?: string;
  /** The call that takes this one's place, before the gate sees it. */
  standsFor?(input: z.infer<Input>): { name: string; arguments: string };

  /** Helpers do not get it. */
  leadOnly?: boolean;
  /** Whether a run gets it, if its role allows. Asked once, at the run's first step. */
  isOffered?: (run: ActiveRun, setup: Pick<RunSetup, 'git' | 'limits' | 'skills'>) => boolean;
  /** Why the member who asked must confirm each call, whatever the policy allows. */
  confirmation?: string;
  /** Whether a call needs no place in a skill's `allowed-tools`, as one that only steers the run does not. */
  exemptFromSkills?(input: z.infer<Input>): boolean;

  /** Who wrote its results: only Perdure and the person, or strangers. By default it is not known. */
  writtenBy?: 'us' | 'strangers';
  /** Calling it again and again is no sign of a loop. */
  mayRepeat?: boolean;
  /** A helper does its work, so the call takes no place itself. */
  delegates?: boolean;
}

export type Tool<Input extends z.ZodType = z.ZodType> = Description<Input> & Action<z.infer<Input>>;
export type SandboxTool = Extract<Tool, SandboxAction<unknown>>;

export function usesSandbox(tool: Tool): tool is SandboxTool {
  return tool.effect === 'reads' || tool.effect === 'sandbox';
}

export function defineTool<Input extends z.ZodType>(tool: Tool<Input>): Tool<Input> {
  return tool;
}
