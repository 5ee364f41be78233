/** The process of one contender: measures the rows that it is given and sends each outcome to its parent. */
import { measure } from './measure.js';
import type { Job, Message, Outcome } from './schedule.js';
import type { Suite } from './suite.js';

const job: Job = JSON.parse(process.argv[2]);
const suite: Suite = (await import(job.suiteUrl)).default;
const send = (message: Message) => new Promise((sent) => process.send?.(message, sent));

for (const row of suite.rows(job.small).filter(({ name }) => job.rows.includes(name))) {
  const outcome: Outcome = await measure(row, job.contender, job.small, (isTiming) => send({ isTiming })).then(
    (measurement) => ({ row: row.name, measurement }),
    (error) => ({ row: row.name, error: String(error?.stack ?? error) }),
  );
  await send(outcome);
  globalThis.gc?.();
}
// Some peers keep the process alive.
process.exit(0);
