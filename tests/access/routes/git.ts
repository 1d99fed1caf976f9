import { newId } from '../../../core/platform/ids.ts';
import type { Teammate } from '../../support/team.ts';
import { except, inOwnWorkspace, members } from '../callers.ts';
import { byId, type Expectations, type World } from '../world.ts';

const TOKEN = 'a-stored-token';

/** Written into the database, since the walk has no git host. It is at the scripted model, which speaks no HTTPS. */
async function accountOf({ stack, model }: World, { memberId, client }: Teammate) {
  const [id, { host }] = [newId('git'), new URL(model.url)];
  await stack.client.network.set('workspace', { default: 'deny', allow: [host] });
  await client.secrets.set('member', id, { value: TOKEN, hosts: [host] });
  const secret = stack.db.selectFrom('secrets').select('id').where('name', '=', id);
  const author = { login: 'ada', authorName: 'Ada', authorEmail: 'ada@example.com' };
  await stack.db
    .insertInto('gitAccounts')
    .values({ id, memberId, secretId: secret, kind: 'github', url: `https://${host}`, ...author })
    .execute();
  return byId({ id });
}

export default {
  listGitAccounts: { allows: inOwnWorkspace('member') },
  connectGitAccount: {
    allows: except(inOwnWorkspace('member'), 'run key'),
    // With no kind, so that nothing is dialled.
    request: () => ({ body: { url: 'git.example', token: TOKEN } }),
    status: 400,
  },
  checkGitAccount: { allows: except(members('member'), 'run key'), request: accountOf, status: 400 },
  disconnectGitAccount: { allows: except(members('member'), 'run key'), request: accountOf },
} satisfies Expectations;
