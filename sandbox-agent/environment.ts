import {
  AGENT_FOLDER,
  PACKAGES,
  PROGRAMS_FOLDER,
  TOOLS_FOLDER,
  WORKSPACE,
} from '../contracts/sandbox-protocol-constants.ts';

const CACHE = '/tmp/.cache';
const SYSTEM_PATH = '/usr/local/bin:/usr/bin:/bin';

/** What every command starts with: installs go where snapshots keep them, caches where they do not, nothing prompts. */
export function commandEnvironment(imagePath: string | undefined, cpus: number): Record<string, string> {
  const threads = String(Math.ceil(cpus));
  const given = imagePath ?? `${TOOLS_FOLDER}/bin:${SYSTEM_PATH}`;
  return {
    // What came along with an installed program goes last, so that its Python does not hide ours.
    PATH: [`${PACKAGES}/bin`, `${AGENT_FOLDER}/bin`, given, `${PACKAGES}/conda/bin`].join(':'),
    HOME: WORKSPACE,
    USER: 'sandbox',
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    TERM: 'dumb',
    NO_COLOR: '1',
    PAGER: 'cat',
    GIT_PAGER: 'cat',
    GIT_EDITOR: 'true',
    GIT_TERMINAL_PROMPT: '0',
    GIT_CONFIG_SYSTEM: `${AGENT_FOLDER}/gitconfig`,

    XDG_CACHE_HOME: CACHE,
    XDG_DATA_HOME: `${PACKAGES}/share`,
    XDG_BIN_HOME: `${PACKAGES}/bin`,

    PYTHONUSERBASE: PACKAGES,
    PYTHONUNBUFFERED: '1',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
    PIP_NO_INPUT: '1',
    PIP_RETRIES: '1',
    UV_LINK_MODE: 'copy',
    MPLBACKEND: 'Agg',
    MPLCONFIGDIR: `${CACHE}/matplotlib`,
    MATPLOTLIBRC: `${AGENT_FOLDER}/matplotlibrc`,
    // Where matplotlib and fontconfig look for a fonts/ folder.
    XDG_DATA_DIRS: `${TOOLS_FOLDER}:/usr/local/share:/usr/share`,
    // Numeric libraries otherwise start a thread, with its buffers, for each of the host's cores.
    OMP_NUM_THREADS: threads,
    OPENBLAS_NUM_THREADS: threads,

    NPM_CONFIG_PREFIX: PACKAGES,
    NPM_CONFIG_CACHE: `${CACHE}/npm`,
    NPM_CONFIG_UPDATE_NOTIFIER: 'false',
    NPM_CONFIG_AUDIT: 'false',
    NPM_CONFIG_FUND: 'false',
    NPM_CONFIG_FETCH_RETRIES: '0',
    NODE_PATH: [`${PACKAGES}/lib`, `${PROGRAMS_FOLDER}/extras`, `${AGENT_FOLDER}/on-need`]
      .map((folder) => `${folder}/node_modules`)
      .join(':'),
  };
}
