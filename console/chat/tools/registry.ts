import {
  AppWindow,
  Brain,
  BookOpen,
  Bot,
  Clock,
  ListChecks,
  FilePen,
  FilePlus,
  FileText,
  Gift,
  GitPullRequest,
  Globe,
  MousePointerClick,
  Search,
  SquareTerminal,
  Wrench,
  type LucideIcon,
} from 'lucide-react';
import type { ComponentType } from 'react';
import { HelperBody, SleepProgress } from '../../agent/helper.tsx';
import { PlanBody } from '../../agent/plan.tsx';
import { Question } from '../../agent/question.tsx';
import { PreviewCard } from '../../computer/preview-card.tsx';
import { PullRequestCard } from '../../git/pull-request.tsx';
import type { CallEntry } from '../log/timeline.ts';
import { Presented } from './artifacts.tsx';
import { Screenshot } from './browser.tsx';
import { CommandBody, CommandOutcome } from './command.tsx';
import { EditBody, EditOutcome, WriteBody } from './files.tsx';
import { PlainBody, PlainOutcome, PlainProgress, ResultBody } from './plain.tsx';
import { PageBody, SearchBody, SearchOutcome } from './web.tsx';

type Part = ComponentType<{ entry: CallEntry }>;

interface ToolLook {
  icon: LucideIcon;
  /** Its title is code. */
  code?: boolean;
  /** What its row opens to. */
  Body: Part;
  /** A few characters at the row's end, once it has a result. */
  Outcome: Part;
  /** Takes the row's place once it has succeeded. */
  Product?: Part;
  /** Stands below the row, open or not. */
  Below?: Part;
  /** A few words at the row's end, until it has a result. */
  Progress: Part;
  /** Takes the row's place once it has started, unless it fails. */
  Card?: Part;
}

/** By the tool's name. One that is not listed shows its arguments and its result. */
const LOOKS: Record<string, Partial<ToolLook>> = {
  bash: { icon: SquareTerminal, code: true, Body: CommandBody, Outcome: CommandOutcome },
  read_file: { icon: FileText, Body: ResultBody },
  write_file: { icon: FilePlus, Body: WriteBody },
  edit_file: { icon: FilePen, Body: EditBody, Outcome: EditOutcome },
  glob: { icon: Search, Body: ResultBody },
  grep: { icon: Search, Body: ResultBody },
  update_plan: { icon: ListChecks, Body: PlanBody },
  delegate: { icon: Bot, Body: HelperBody },
  ask_user: { Card: Question },
  sleep: { icon: Clock, Body: ResultBody, Progress: SleepProgress },
  present_files: { icon: Gift, Product: Presented },
  show_preview: { icon: AppWindow, Body: ResultBody, Product: PreviewCard },
  remember: { icon: Brain, Body: ResultBody },
  forget: { icon: Brain },
  search_memory: { icon: Search, Body: ResultBody },
  open_search_hit: { icon: Search, Body: ResultBody },
  load_skill: { icon: BookOpen, Body: ResultBody },
  draft_skill: { icon: BookOpen, Body: ResultBody },
  web_search: { icon: Globe, Body: SearchBody, Outcome: SearchOutcome },
  web_fetch: { icon: Globe, Body: PageBody },
  browser_read: { icon: AppWindow, Body: PageBody, Below: Screenshot },
  browser_act: { icon: MousePointerClick },
  open_pull_request: { icon: GitPullRequest, Product: PullRequestCard },
};

export function lookOf(name: string): ToolLook {
  return { icon: Wrench, Body: PlainBody, Outcome: PlainOutcome, Progress: PlainProgress, ...LOOKS[name] };
}
