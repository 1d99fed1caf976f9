import { StringDecoder } from 'node:string_decoder';

const LIVE_CHARACTERS = 200_000;
const CUT_OFF = '\n[Further output is not shown while the command runs.]\n';

/** A running command's output for people to watch. Bounded, so `yes` floods neither memory nor the event log. */
export class LiveOutput {
  readonly #decoder = new StringDecoder('utf8');
  readonly #listeners = new Set<(text: string) => void>();
  #shown = '';

  add(chunk: Buffer): void {
    if (this.#shown.length >= LIVE_CHARACTERS) return;
    let text = this.#decoder.write(chunk);
    if (this.#shown.length + text.length >= LIVE_CHARACTERS) text += CUT_OFF;
    this.#shown += text;
    if (text) for (const listener of this.#listeners) listener(text);
  }

  /** Gives all text so far and then what follows, until the returned function is called. */
  watch(listener: (text: string) => void): () => void {
    if (this.#shown) listener(this.#shown);
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}
