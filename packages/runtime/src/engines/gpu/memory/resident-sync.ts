/** Brings a job's residents up to date on the device, and records which copy is newest. */
import type { ResidentArray } from '../../../memory/registry.js';
import type { Resident } from '../../../memory/resident.js';
import { sizeOf } from '../../../memory/spans.js';
import { lostWithDevice } from '../../../memory/transfer.js';
import { StepTimer } from '../../../profile/step-timer.js';
import type { Job } from '../job.js';
import type { Submission } from '../submits/submission.js';
import { copyOn } from './copies.js';
import { nameOf, needed, writtenSpans, type Region } from './regions.js';
import { isLost } from './residents.js';

/** Whether the job stores all of a resident, and reads none of it. */
function replaces(job: Job, region: Region): boolean {
  if (!region.isWritten || needed(region, job.footprints)) return false;
  return sizeOf(writtenSpans(region, job.footprints)[0]) === region.resident!.byteLength;
}

/** Throws `device-lost` if the job needs contents that went with an earlier device. */
export function checkNoneLost(job: Job): void {
  for (const region of job.regions) {
    const { resident } = region;
    if (resident && isLost(job.gpu, resident) && !replaces(job, region))
      throw lostWithDevice(resident as ResidentArray, undefined);
  }
}

export class ResidentSync {
  /** Those whose host copy was current when they came in. */
  readonly #onHost = new Set<Resident>();
  /** Some resident that is written has no other copy to start again from. */
  writesOnlyCopy = false;

  upload(job: Job, submission: Submission): void {
    const { gpu, call } = job;
    for (const region of job.regions) {
      const { resident, isWritten } = region;
      if (!resident) continue;
      const copy = copyOn(gpu, resident)!;
      if (resident.newest !== 'device') this.#onHost.add(resident);
      else if (isWritten && !this.#onHost.has(resident)) this.writesOnlyCopy = true;
      if ((resident.newest === 'host' || copy.isBlank) && !replaces(job, region)) {
        submission.write({ ...copy.whole(), timer: new StepTimer(call.profile, 'upload', nameOf(region, call)) });
        resident.newest = 'both';
      }
      copy.isBlank = false;
      if (isWritten) resident.newest = 'device';
    }
  }

  /** After the device has failed: the host's copies stand again, as they were before the work. */
  undo(): void {
    for (const resident of this.#onHost) resident.newest = 'host';
  }
}
