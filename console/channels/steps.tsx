import type { ReactNode } from 'react';
import type { ChannelPlatform } from '../../client/index.ts';
import { FEISHU_SCOPES, slackManifest } from '../../contracts/channel-setup.ts';
import { useMe } from '../app/session.tsx';
import { CopyField } from '../ui/index.ts';
import { PLATFORM_NAMES, useStrings } from './strings.ts';

const DEVELOPER_CONSOLES: Record<ChannelPlatform, string> = {
  slack: 'https://api.slack.com/apps',
  feishu: 'https://open.feishu.cn/app',
  lark: 'https://open.larksuite.com/app',
};

export function SetupSteps({ platform }: { platform: ChannelPlatform }): ReactNode {
  const [t, { agentName }] = [useStrings(), useMe()];
  const [first, ...rest] = platform === 'slack' ? t.slackSteps : t.feishuSteps;
  const toPaste = platform === 'slack' ? slackManifest(agentName) : FEISHU_SCOPES;
  return (
    <ol className="list-decimal space-y-2 ps-5 text-soft">
      <li className="space-y-1.5">
        <p>
          <a href={DEVELOPER_CONSOLES[platform]} target="_blank" rel="noreferrer" className="text-accent underline">
            {t.openPlatform(PLATFORM_NAMES[platform])}
          </a>
          . {first}
        </p>
        <CopyField label={t.toPaste} value={JSON.stringify(toPaste)} />
      </li>
      {rest.map((step) => (
        <li key={step}>{step}</li>
      ))}
    </ol>
  );
}
