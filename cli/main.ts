import { inspect } from 'node:util';
import { CommanderError } from 'commander';
import { codeOf, messageOf } from '../core/platform/errors.ts';
import { DESCRIPTION, VERSION } from '../launcher/version.js';
import { Cli } from './command.ts';
import { addApprovalCommands } from './commands/approvals.ts';
import { addAuditCommand } from './commands/audit.ts';
import { addBackupCommands } from './commands/backup.ts';
import { addBrandCommands } from './commands/brand.ts';
import { addCallCommand } from './commands/call.ts';
import { addChannelCommands } from './commands/channels.ts';
import { addConnectorCommands } from './commands/connectors.ts';
import { addConversationCommands } from './commands/conversations.ts';
import { addFileCommands } from './commands/files.ts';
import { addGitCommands } from './commands/git.ts';
import { addKnowledgeCommands } from './commands/knowledge.ts';
import { addMemberCommands } from './commands/members.ts';
import { addMemoryCommands } from './commands/memory.ts';
import { addModelCommands } from './commands/models.ts';
import { addNetworkCommands } from './commands/network.ts';
import { addOperationsCommands } from './commands/operations.ts';
import { addPreviewCommands } from './commands/previews.ts';
import { addProgramCommands } from './commands/programs.ts';
import { addProviderCommands } from './commands/providers.ts';
import { addRunCommands } from './commands/runs.ts';
import { addSandboxCommands } from './commands/sandbox.ts';
import { addScheduleCommands } from './commands/schedules.ts';
import { addSecretCommands } from './commands/secrets.ts';
import { addSkillCommands } from './commands/skills.ts';
import { addStackCommands } from './commands/stack.ts';
import { addTriggerCommands } from './commands/triggers.ts';
import { addUsageCommands } from './commands/usage.ts';
import { addWebSearchCommands } from './commands/web-search.ts';
import { addWebhookCommands } from './commands/webhooks.ts';
import { addWorkspaceFileCommands } from './commands/workspace-file.ts';
import { addWorkspaceCommands } from './commands/workspaces.ts';
import { EXIT, UsageError } from './exit.ts';
import { report } from './output.ts';

/** In the order of the help. Each imports what it needs only when it runs, so that every command starts fast. */
const COMMANDS = [
  addRunCommands,
  addApprovalCommands,
  addFileCommands,
  addSandboxCommands,
  addPreviewCommands,
  addConversationCommands,
  addScheduleCommands,
  addTriggerCommands,
  addWebhookCommands,
  addMemoryCommands,
  addKnowledgeCommands,
  addMemberCommands,
  addWorkspaceCommands,
  addWorkspaceFileCommands,
  addSkillCommands,
  addBrandCommands,
  addNetworkCommands,
  addWebSearchCommands,
  addSecretCommands,
  addGitCommands,
  addConnectorCommands,
  addChannelCommands,
  addModelCommands,
  addProviderCommands,
  addUsageCommands,
  addAuditCommand,
  addStackCommands,
  addProgramCommands,
  addOperationsCommands,
  addBackupCommands,
  addCallCommand,
];

/** Resolves with the exit status. A command fails by throwing, or by setting `process.exitCode`. */
export async function main(args: string[]): Promise<number> {
  // A reader such as `head` may leave early, and so may the terminal of a supervisor that has yet to clean up.
  process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? EXIT.done : EXIT.failed));
  process.stderr.on('error', () => {});
  try {
    await createProgram().parseAsync(args, { from: 'user' });
    return Number(process.exitCode ?? EXIT.done);
  } catch (error) {
    // Commander has printed its own message.
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
    report(process.env.PERDURE_DEBUG ? inspect(error) : messageOf(error));
    return error instanceof UsageError ? EXIT.usage : EXIT.failed;
  }
}

export function createProgram(): Cli {
  const program = new Cli('perdure')
    .description(DESCRIPTION)
    .version(VERSION)
    .addHelpText(
      'after',
      "\nBefore a command, --settings FILE reads settings from that file, ahead of the home's .env.",
    )
    .showHelpAfterError('Add --help to see the usage.')
    .exitOverride();
  for (const add of COMMANDS) add(program);
  return program;
}
