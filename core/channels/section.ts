import { ChannelList } from '../../contracts/channels.ts';
import { defineSection } from '../settings/section.ts';
import { listChannels, removeChannel, setChannel } from './channels.ts';

export const CHANNELS_SECTION = defineSection({
  name: 'channels',
  schema: ChannelList,
  irreplaceable: listChannels,
  async read({ db, actor }) {
    return (await listChannels(db, actor)).map(({ name, platform, url, language, enabled }) => {
      return { name, platform, ...(url && { url }), language, enabled };
    });
  },
  async apply({ tx, actor, config }, channels) {
    for (const channel of channels) await setChannel(tx, config, actor, channel);
    for (const { name } of await listChannels(tx, actor)) {
      if (!channels.some((kept) => kept.name === name)) await removeChannel(tx, actor, name);
    }
  },
});
