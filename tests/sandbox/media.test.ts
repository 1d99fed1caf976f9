import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { beforeAll, describe, expect } from 'vitest';
import { showAttachments } from '../../core/agent/model-step/attachments.ts';
import { readFile } from '../../core/sandbox-tools/read-file.ts';
import { placeFile } from '../../core/sandboxes/call-sandbox.ts';
import { readBuiltInSkills } from '../../core/skills/folders.ts';
import { canRecord, makeRecording, makeScan } from '../support/media.ts';
import { FETCH_MS, fetchPrograms } from '../support/programs.ts';
import type { TestSandbox } from '../support/sandbox.ts';
import { BUBBLEWRAP, sharedSandboxTest } from './backends.ts';

const test = sharedSandboxTest(BUBBLEWRAP);
const PROVIDER = { MEDIA_BASE_URL: 'http://127.0.0.1:8000', MEDIA_API_KEY: 'key' };
const SPEAK = 'python /perdure/skills/media-generation/scripts/speak.py';
const beside = (name: string) => readFileSync(join(import.meta.dirname, name));

async function put({ connection }: TestSandbox, name: string, content: Buffer): Promise<string> {
  return (await placeFile(connection, { key: name, name, body: Readable.from([content]) })).path;
}

async function startProvider(sandbox: TestSandbox): Promise<AsyncDisposable> {
  const script = await put(sandbox, 'provider.py', beside('media-provider.py'));
  const id = await sandbox.sh(`python ${script} > requests.log 2>&1 & until [ -e ready ]; do sleep 0.1; done; echo $!`);
  return {
    async [Symbol.asyncDispose]() {
      await sandbox.sh(`kill ${id}`);
    },
  };
}

async function addSkill(sandbox: TestSandbox): Promise<void> {
  const { name, files } = (await readBuiltInSkills()).skills.find((skill) => skill.name === 'media-generation')!;
  await sandbox.backend.putReadOnly(sandbox.id, name, files);
}

describe.runIf(process.platform === 'linux')('scans and recordings', () => {
  beforeAll(() => fetchPrograms('ocr', 'audio', 'speech', 'voice'), FETCH_MS);

  test('a scan is read in English and Chinese, and its table keeps its empty cell', async ({ sandbox }) => {
    const pages = [
      'The thermal camera ships by Friday.\n住宿上限每晚450元。',
      'Item\tQty\tPrice\nValve\t\t85\nPump\t7\t420',
    ];
    const { text } = await sandbox.use(readFile, { path: await put(sandbox, 'scan.pdf', await makeScan(pages)) });
    expect(text).toMatch(/## Page 1\n.*OCR.*\nThe thermal camera ships by Friday\.\n住宿上限每晚450元。\n/);
    expect(text).toContain('| Item | Qty | Price |\n| Valve |  | 85 |\n| Pump | 7 | 420 |');
  });

  test('a model without vision gets the text of a sideways photo, with its signature named', async ({ sandbox }) => {
    const path = await put(sandbox, 'photo.png', await makeScan(['Receipt of the hardware shop\nTotal 1896'], 'png'));
    await sandbox.sh(`python -c "
from PIL import Image, ImageDraw
photo = Image.open('${path}')
ImageDraw.Draw(photo).line([(480 + 9 * n + n * n % 31, 330 + n ** 3 % 97) for n in range(18)], fill=70, width=3)
photo.rotate(90, expand=True).save('${path}')"`);
    const model = { small: false, blind: true, contextTokens: 32_000 };
    const { texts } = await showAttachments(sandbox.connection, [{ path, bytes: 1 }], model);
    expect(texts[0]).toMatch(/OCR.*\nReceipt of the hardware shop\nTotal 1896\n+\[illegible\]/);
  });

  test('a tilted table comes back cell for cell', async ({ sandbox }) => {
    expect(await sandbox.sh(`python ${await put(sandbox, 'tables.py', beside('tilted-tables.py'))}`)).toBe('');
  });

  test.runIf(canRecord())('a recording is transcribed with its times', async ({ sandbox }) => {
    const words =
      'Good morning everyone, this is about the new warehouse. <break time="70s"/> Please order the pump by Friday.';
    const path = await put(sandbox, 'meeting.wav', await makeRecording(words));
    const read = async (start?: string) => (await sandbox.use(readFile, { path, start })).text;
    expect(await read()).toMatch(/^\[0:00\] Good.* morning.*\n\[1:1\d\] Please.* Friday.*\n\[Audio, 1:1\d long/);
    expect(await read('1:10')).toMatch(/^\[1:1\d\] Please/);
    await expect(read('5:00')).rejects.toThrow('so there is no 5:00');
    await expect(read('soon')).rejects.toThrow('is no time');
  });

  test('of a video the model sees frames, or the one at a time', async ({ sandbox }) => {
    await sandbox.sh(`python -c "
import av
from PIL import Image
with av.open('film.mp4', 'w') as film:
    stream = film.add_stream('mpeg4', rate=1)
    for shade in range(0, 250, 50):
        film.mux(stream.encode(av.VideoFrame.from_image(Image.new('RGB', (640, 480), (shade,) * 3))))
    film.mux(stream.encode(None))"`);
    const { text, images } = await sandbox.use(readFile, { path: 'film.mp4' });
    expect(text).toMatch(/^\[Not shown: its pictures.*set start[^]*It has no sound/);
    expect(images).toHaveLength(1);
    const [frame] = (await sandbox.use(readFile, { path: 'film.mp4', start: '0:03' })).images!;
    const path = await put(sandbox, 'frame.png', Buffer.from(frame!.base64, 'base64'));
    const shade = await sandbox.sh(
      `python -c "from PIL import Image; print(Image.open('${path}').getpixel((9, 9))[0])"`,
    );
    expect(Number(shade)).toBeCloseTo(150, -1);
  });

  test('a provider that is named hears each stretch once, and its refusal is passed on', async ({ sandbox }) => {
    await using _provider = await startProvider(sandbox);
    await sandbox.sh(`python -c "
import random, wave
with wave.open('noise.wav', 'wb') as file:
    file.setparams((1, 2, 16000, 0, 'NONE', ''))
    file.writeframes(random.randbytes(32000 * 20) + bytes(12800) + random.randbytes(32000 * 15))"
head -c 30 noise.wav > torn.wav`);
    const read = (path: string, changed = {}) =>
      sandbox.use(readFile, { path }, { environment: { ...PROVIDER, MEDIA_TRANSCRIPTION_MODEL: 'ears', ...changed } });

    await expect(read('noise.wav', { MEDIA_API_KEY: 'old' })).rejects.toThrow('127.0.0.1:8000 answered 401');
    const { text } = await read('noise.wav');
    expect(text).toMatch(/^\[0:00\] ears heard 20 seconds\.\n\[0:20\] ears heard 15 seconds\.\n[^]*by ears/);
    expect((await read('noise.wav')).text).toBe(text);
    expect(await sandbox.sh('grep -c transcriptions requests.log')).toBe('3\n');
    await expect(read('torn.wav')).rejects.toThrow('damaged or incomplete');
  });

  test('a briefing is spoken with no key, so that it can be understood', async ({ sandbox }) => {
    await addSkill(sandbox);
    await sandbox.sh(
      `echo 'The **new warehouse** opens in March.' > en.md; echo 仓库 > zh.md; printf '|a|\\n|-|' > table.md`,
    );
    expect(await sandbox.sh(`${SPEAK} en.md en.mp3`)).toMatch(/^Wrote en\.mp3, 0:0\d long, spoken by the local/);
    expect((await sandbox.use(readFile, { path: 'en.mp3' })).text).toMatch(/warehouse.* opens.* March/i);
    await expect(sandbox.sh(`${SPEAK} zh.md zh.mp3`)).rejects.toThrow('speaks only English');
    await expect(sandbox.sh(`${SPEAK} table.md table.mp3`)).rejects.toThrow('line 1: a table');
  });

  test("a provider's voice is paid for once, and held to the script", async ({ sandbox }) => {
    await addSkill(sandbox);
    await using _provider = await startProvider(sandbox);
    const speak = async (script: string, options = '') => {
      await sandbox.call().write('script.md', script);
      return (await sandbox.call({ environment: PROVIDER }).bash(`${SPEAK} script.md out.wav ${options}`)).output;
    };
    expect(await speak('# Sales\n\nThey rose by forty percent.')).toMatch(/0:02 long.*\nNot word for word.*fourteen/);
    expect(await speak('# Sales\n\nHow are you?')).toContain('The model said "Fine, thanks."');
    expect(await speak('Sales rose. '.repeat(150), '--model kokoro')).toContain('0:02 long, spoken by kokoro');
    expect(await sandbox.sh('cat requests.log')).toBe('/chat/completions\n'.repeat(3) + '/audio/speech\n'.repeat(2));
  });
});
