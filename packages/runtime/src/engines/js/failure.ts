/** A body's fault gets its words only as the call fails, so that a program without faults does not load them. */
import { KernelError } from '../../errors.js';
import type { FaultReport } from '../faults.js';

/** The caller sees this one only if the words cannot be fetched. */
export class BareFault extends KernelError {
  readonly #report: FaultReport;

  constructor(report: FaultReport) {
    const { file, line } = report.site;
    super(report.fault.code, `${report.fault.code} at ${file}:${line}.`, { file, line });
    this.#report = report;
  }

  /** Rejects with whatever a body has thrown. */
  static async reject(error: unknown): Promise<never> {
    if (!(error instanceof BareFault)) throw error;
    const words = await import('../faults.js').catch(() => undefined);
    throw words?.faultError(error.#report) ?? error;
  }
}
