import type { Request } from '../call/call.js';
import { findResident, residencyVersion, whyNotOwned } from '../memory/registry.js';
import { bringToHost } from '../memory/transfer.js';
import { trackWrites } from '../queue/writers.js';
import { runInBatch, startEarly, waitsForBatch } from './batching.js';
import { hostView } from './host-view.js';
import { residentsWithinReach, withResidentContents } from './lending.js';
import { touchesDeviceCopy } from './of-call.js';
import { runWithResidents } from './run.js';
import { setResidentSupport } from './support.js';
import { noteResidentUse, plainWritesOf, residentsOf } from './use.js';

export const SUPPORT = {
  findResident,
  residencyVersion,
  whyNotOwned,
  noteCall(request: Request): void {
    noteResidentUse(request);
    startEarly(request);
  },
  residentsOf,
  plainWritesOf,
  touchesDeviceCopy,
  waitsForBatch,
  runInBatch,
  runWithResidents,
  bringToHost,
  hostView,
  residentsWithinReach,
  withResidentContents,
};

export function installResidentSupport(): void {
  trackWrites();
  setResidentSupport(SUPPORT);
}
