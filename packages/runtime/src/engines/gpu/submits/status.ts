/** Turns what a kernel left in its status into an error and into lines for the console. */
import {
  FAULT_HEAD_WORDS,
  faultRecords,
  FAULT_WORDS,
  HEADER,
  LOG_HEAD_WORDS,
  LOG_WORDS,
  logRecordWords,
  wordsIn,
} from '../../../../../format/src/contracts/status.js';
import type { Type } from '../../../../../format/src/contracts/values.js';
import type { Triple } from '../../../../../format/src/formula.js';
import type { KernelError } from '../../../errors.js';
import { bytesOf } from '../../../memory/arrays.js';
import { faultError } from '../../faults.js';
import { LogBook } from '../../logs.js';
import type { Job, Side } from '../job.js';
import { download } from '../memory/download.js';

function decode(words: Uint32Array, at: number, type: Type): number {
  const view = new DataView(words.buffer, words.byteOffset + 4 * at);
  if (type === 'f64') return view.getFloat64(0, true);
  if (type === 'i64') return Number(view.getBigInt64(0, true));
  if (type === 'f32') return view.getFloat32(0, true);
  return type === 'i32' ? view.getInt32(0, true) : words[at];
}

const itemAt = (words: Uint32Array, at: number): Triple => [words[at], words[at + 1], words[at + 2]];

/** The fault of the lowest item that left a record. */
export function faultIn(status: Uint32Array, start: number, job: Job, trial?: Side): KernelError {
  const { call } = job;
  const { checks } = trial?.choice.best.layout ?? job.layoutOf(~status[start + HEADER.earliestPass] >>> 0);
  const room = faultRecords(checks);
  const count = Math.min(status[start + HEADER.faults], room.count);
  const records = Array.from({ length: count }, (_, i) => start + HEADER.words + i * room.words);
  const [at] = records.sort(
    (a, b) => status[a + 3] - status[b + 3] || status[a + 2] - status[b + 2] || status[a + 1] - status[b + 1],
  );
  const { fault, site, valueTypes, length } = checks[status[at] - 1];
  let end = at + FAULT_HEAD_WORDS;
  const values = valueTypes.map((type) => decode(status, (end += wordsIn(type)) - wordsIn(type), type));
  const array = 'array' in fault && call.values[call.descriptor.inputs.findIndex(({ name }) => name === fault.array)];
  const isWhole = array && call.descriptor.inputs[call.values.indexOf(array)].shape !== 'rows';
  const wholeLength = isWhole ? (typeof array === 'object' ? array.length : array) : undefined;
  return faultError({
    fault,
    site,
    item: itemAt(status, at + 1),
    size: call.launch.size,
    values,
    length: length ?? wholeLength,
  });
}

/** `lines` is the count in the first status of the device's buffer. */
export async function printLogs(lines: number, job: Job): Promise<void> {
  const { gpu, call } = job;
  const stride = logRecordWords(job.layoutOf(0).logs);
  const count = Math.min(lines, Math.floor(LOG_WORDS / stride));
  const words = new Uint32Array(count * stride);
  await download(gpu, [{ buffer: gpu.fixtures.status, offset: 4 * FAULT_WORDS, host: bytesOf(words) }]);
  const book = new LogBook(call.launch.size);
  for (let start = 0; start < words.length; start += stride) {
    const { level, parts } = job.layoutOf(words[start + 1]).logs[words[start]];
    let at = start + LOG_HEAD_WORDS;
    const values = parts.map((part) => {
      if (typeof part === 'string') return part;
      const value = decode(words, at, part.type);
      at += wordsIn(part.type);
      return part.type === 'bool' ? value !== 0 : value;
    });
    book.add(level, words[start + 1], itemAt(words, start + 2), values);
  }
  book.omit(lines - count);
  book.print();
}
