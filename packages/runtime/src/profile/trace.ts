/** The Trace Event Format, which Perfetto and Chrome's viewers read. */
import type { ProfileInfo, Report } from '../types.js';

export type TracedCall = Partial<Report> & Pick<Report, 'profile'>;

const TYPES: readonly ProfileInfo['type'][] = ['setup', 'compile', 'upload', 'execute', 'download'];
const TRACKS_PER_TYPE = 1_000_000;

interface Step extends ProfileInfo {
  readonly call: TracedCall;
}

/** Viewers drop events that partly overlap on one track, so each step takes the first track that is free. */
function eventsOf(steps: Step[], type: ProfileInfo['type']): object[] {
  const firstTrack = (TYPES.indexOf(type) + 1) * TRACKS_PER_TYPE;
  const freeFrom: number[] = [];
  const events = steps.map(({ label, start, end, bytes, call: { backend, reason } }) => {
    const free = freeFrom.findIndex((time) => time <= start);
    const track = free < 0 ? freeFrom.length : free;
    freeFrom[track] = end;
    const [ts, dur] = [start * 1000, (end - start) * 1000];
    return {
      ph: 'X',
      name: label,
      cat: type,
      pid: 1,
      tid: firstTrack + track,
      ts,
      dur,
      args: { backend, bytes, reason },
    };
  });
  const names = freeFrom.map((_, track) => ({
    ph: 'M',
    name: 'thread_name',
    pid: 1,
    tid: firstTrack + track,
    args: { name: type },
  }));
  return [...names, ...events];
}

export function formatTrace(calls: readonly TracedCall[], omittedCalls: number): string {
  const steps = calls.flatMap((call) => call.profile.map((step) => ({ ...step, call })));
  steps.sort((a, b) => a.start - b.start);
  const traceEvents = [
    { ph: 'M', name: 'process_name', pid: 1, args: { name: 'runwide' } },
    ...TYPES.flatMap((type) =>
      eventsOf(
        steps.filter((step) => step.type === type),
        type,
      ),
    ),
  ];
  return JSON.stringify({ traceEvents, displayTimeUnit: 'ms', otherData: { omittedCalls } });
}
