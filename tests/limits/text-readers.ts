import { createTools } from '../../activities/tools.ts';
import { parse } from '../../console/markdown/parse.ts';
import { sectionsOf } from '../../console/memory/sections.ts';
import { readDelimited } from '../../console/panel/previews/delimited.ts';
import { parseExact } from '../../contracts/exact-json.ts';
import { locate } from '../../contracts/places.ts';
import { createToolbox } from '../../core/agent/setup/toolbox.ts';
import { tidyTitle } from '../../core/agent/titles.ts';
import { fillTemplate } from '../../core/automations/template.ts';
import { toContent } from '../../core/channels/feishu/cards.ts';
import { toMessage, toMrkdwn } from '../../core/channels/slack/blocks.ts';
import { toRemark } from '../../core/channels/slack/events.ts';
import { splitMarkdown } from '../../core/channels/split.ts';
import { rankTools } from '../../core/connectors/search.ts';
import { readServersBlock } from '../../core/connectors/servers-block.ts';
import { fenced } from '../../core/conversations/export.ts';
import { parseMemories } from '../../core/memory/formats.ts';
import { readFacts } from '../../core/memory/learning.ts';
import { passagesOf } from '../../core/memory/search/passages.ts';
import { wordsOf } from '../../core/memory/search/terms.ts';
import { splitThinkTags, splitUnopenedThought } from '../../core/models/chat/think-tags.ts';
import { reasonFor } from '../../core/models/refusals.ts';
import { findTextCalls } from '../../core/models/text-calls/find.ts';
import { readCommands } from '../../core/policy/shell/commands.ts';
import { matchesWildcard } from '../../core/policy/wildcard.ts';
import { withoutFence } from '../../core/runs/results.ts';
import { attributed } from '../../core/runs/transcript.ts';
import { createRedactor } from '../../core/secrets/redactor.ts';
import { splitTools } from '../../core/skills/allowed-tools.ts';
import { splitFrontMatter } from '../../core/skills/front-matter.ts';
import { disarm, withoutUntrusted } from '../../core/web/untrusted.ts';

const toolbox = createToolbox(createTools({} as never));
const request = { system: '', messages: [], tools: toolbox.offered };
const redactor = createRedactor(['aaaaaaaaaaaab'], ['ghp_\\w+']);

/** What reads the text of a member, a model, a file or a server, in a process that others share. */
export const TEXT_READERS: Record<string, (text: string) => unknown> = {
  "a call's title": (text) => toolbox.check({ name: 'bash', arguments: JSON.stringify({ command: text }) }),
  'a command': readCommands,
  "a command's argument": (text) => readCommands(`env A=1 bash ${text}`),
  'a rule with wildcards': (text) => matchesWildcard('*a*a*b', text),
  "a member's message": (text) => attributed('A', text),
  "a stranger's text": (text) => withoutUntrusted(disarm(text)),
  'text with secrets': (text) => redactor.text(text),
  'a reply with calls as text': (text) => findTextCalls(text, request),
  'a reply with a thought': splitUnopenedThought,
  'a streamed thought'(text) {
    const splitter = splitThinkTags(() => {});
    for (let at = 0; at < text.length; at += 4) splitter.write(text.slice(at, at + 4));
  },
  'a result': withoutFence,
  'a title': tidyTitle,
  'learned facts': readFacts,
  "a provider's error": (text) => reasonFor({ status: 400, body: text }, 'model'),
  'exact JSON': (text) => parseExact(JSON.stringify([text])),
  'a document': (text) => passagesOf(text).map(wordsOf),
  'a document in the console': (text) => sectionsOf({ text, parts: [] }, 0),
  'a link to a place': (text) => locate(text, { text, parts: [] }),
  'a query': wordsOf,
  'a search for tools': (text) => rankTools(toolbox.offered, text),
  'imported memories': (text) => parseMemories(Buffer.from(`- ${text}`), 'markdown'),
  "an event's body": (body) => fillTemplate('{{body}}', { id: null, event: null, body }),
  'a long reply in a chat': (text) => splitMarkdown(text, { weight: 11_000, tables: 1 }),
  'a message for Slack': (text) => [toMessage({ text }), toMrkdwn(text)],
  'a message from Slack': (text) => toRemark({ text, ts: '1', files: [] }, 'U1'),
  'a card for Feishu': (text) => toContent({ text }),
  'an export': fenced,
  'a block of MCP servers': readServersBlock,
  "a skill's front matter": (text) => splitFrontMatter(`---\nname: a\ndescription: ${text}\n---\n`),
  "a skill's tools": splitTools,
  'Markdown in the console': parse,
  'a table in the console': (text) => readDelimited(text, 100),
};

/** Openings that are never closed, and runs of what patterns repeat. */
const PIECES = [
  ...' \n\ta1/\\"\'`<>[({*_-#|=.,$报\u200B\u0301'.split(/(?:)/u),
  'a ',
  'a\n',
  ' \n',
  '\\"',
  '/* ',
  '![',
  '[a](',
  '[a](http:',
  '<a ',
  '<@U1|',
  '${a:-',
  '$(',
  '**a ',
  '```\n',
  '` ',
  '|a|\n',
  '- a\n',
  '# a\n',
  '> ',
  '{"a":',
  '<think>',
  '</think>',
  '<tool_call>',
  '<untrusted>',
  'bash(a=',
  'model ',
];

export const oddTexts = (length: number): Map<string, string> =>
  new Map(PIECES.map((piece) => [piece, `x${piece.repeat(length / piece.length)}x`]));
