// Free of zod, so that the sandbox agent can import it.

/** Raised only for a change that an older agent cannot serve: a worker restarts a sandbox that speaks another. */
export const PROTOCOL_VERSION = 1;

export const WORKSPACE = '/workspace';
export const UPLOADS = `${WORKSPACE}/uploads`;
/** Packages that the agent installs. Inside the workspace, so that snapshots keep them. */
export const PACKAGES = `${WORKSPACE}/.perdure`;
/** The agent's own files, read-only. */
export const AGENT_FOLDER = '/perdure/agent';
/** A folder for each skill that has been loaded, read-only. */
export const SKILLS_FOLDER = '/perdure/skills';
/** The programs of environments/sandbox.yml, read-only. */
export const TOOLS_FOLDER = '/perdure/tools';
/** A link for each set of environments/on-need, which leads nowhere until the set has been fetched. */
export const PROGRAMS_FOLDER = '/perdure/programs';
/** What those links lead to: the sets that the host has, in every version, read-only. */
export const SETS_FOLDER = '/perdure/sets';
/** The longest that fetching one may take. */
export const FETCH_SECONDS = 30 * 60;
/** Included by sandbox-agent/runtime/gitconfig. */
export const GIT_SETTINGS = '/tmp/.perdure-git/config';

/** On the sandbox's own loopback. Fixed, since programs write it into their settings. */
export const PROXY_PORT = 15_128;

/** The most text that one tool result gives the model. */
export const RESULT_BYTES = 30_000;
/** Of what the sandbox's guard says. */
export const NOTICE_LENGTH = 1000;
/** Of an AGENTS.md, and how many of them one result carries. */
export const GUIDE_BYTES = 8000;
export const MAX_GUIDES = 3;
/** Of a page in the browser. */
export const OUTLINE_LENGTH = 500_000;
export const MAX_UPLOAD_BYTES = 2 ** 30;
export const MAX_EDITABLE_BYTES = 256 * 1024;
export const MAX_JSON_BYTES = 32 * 2 ** 20;

export const HTTP2_OPTIONS = {
  maxSessionMemory: 256,
  // By default a server drops the whole session after 1,000 resets in a burst. Each closed connection can be one.
  streamResetBurst: 2 ** 31 - 1,
  streamResetRate: 2 ** 31 - 1,
  // HTTP/2's default window of 64 kB would stall a bulk transfer at every round trip.
  settings: { initialWindowSize: 4 * 2 ** 20, maxFrameSize: 2 ** 20, enablePush: false },
};
export const HTTP2_SESSION_WINDOW = 32 * 2 ** 20;
