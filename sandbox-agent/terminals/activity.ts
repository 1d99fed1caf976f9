import type { Readable } from 'node:stream';
import type { TerminalReport } from '../../contracts/terminals.ts';

const COMMAND_LENGTH = 4000;
const COMMANDS_A_REPORT = 100;
const KEPT_COMMANDS = 10_000;
const SETTLE_MS = 300;
/** Enter, Ctrl-O and Ctrl-S: what editors save with, and other programs act on. */
const ACTING_KEYS = [0x0d, 0x0a, 0x0f, 0x13];

/** What a person has done in one terminal, from their keys and from what the shell reports. */
export class Activity {
  #commands: string[] = [];
  #forgotten = 0;
  #count = 0;
  #atPrompt = true;
  #lastKeyAt = 0;

  constructor(reports: Readable) {
    let partial = '';
    reports.setEncoding('utf8').on('data', (text: string) => {
      const records = (partial + text).split('\0');
      partial = records.pop()?.slice(0, 2 * COMMAND_LENGTH) ?? '';
      for (const record of records) this.#read(record);
    });
  }

  typed(keys: Buffer): void {
    if (this.#atPrompt || !ACTING_KEYS.some((key) => keys.includes(key))) return;
    this.#count++;
    this.#lastKeyAt = performance.now();
  }

  report(commandsSeen: number): Omit<TerminalReport, 'exitCode'> {
    this.#forgotten += this.#commands.splice(0, commandsSeen - this.#forgotten).length;
    return {
      commands: this.#commands.slice(0, COMMANDS_A_REPORT),
      activity: this.#count,
      settled: this.#atPrompt || performance.now() - this.#lastKeyAt > SETTLE_MS,
      atPrompt: this.#atPrompt,
    };
  }

  #read(record: string): void {
    if (record === 'prompt') {
      if (!this.#atPrompt) this.#count++;
      this.#atPrompt = true;
      return;
    }
    this.#atPrompt = false;
    // As `history` prints it, after its number.
    const command = record.replace(/^command\s*(\d+\*?\s+)?/, '').slice(0, COMMAND_LENGTH);
    if (this.#commands.length < KEPT_COMMANDS) this.#commands.push(command);
  }
}
