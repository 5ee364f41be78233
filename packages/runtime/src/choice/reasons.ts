/** The sentence in a report that says why `auto` ran a call where it did. */
import type { RuntimeCall } from '../call/call.js';
import { formatTime } from '../profile/format.js';
import { whyAvoided } from './availability.js';
import { least, type Quote } from './contest.js';
import { predict } from './model.js';
import { lastGpuFlaw } from './rates.js';
import { warmingProcessor } from './warm-up.js';
import type { Work } from './work.js';

/** What decided: the times, a trial, or where the resident data is. */
export type Ground = 'speed' | 'trial' | 'data';

function whyNotGpu(call: RuntimeCall, work: Work, chosen: Quote, gpu: Quote | undefined): string {
  if (!gpu) return `the GPU is not used, because ${whyAvoided('gpu', call) ?? 'it has just failed'}`;
  if (gpu.steady < chosen.steady) {
    if (lastGpuFlaw()) return `the GPU was not tried, because in an earlier run ${lastGpuFlaw()}`;
    if (warmingProcessor() === 'gpu') return 'the GPU is starting in the background';
    if (gpu.unpaid > 0) return `that is too little work to pay for setting up the GPU (${formatTime(gpu.unpaid)})`;
    return gpu.moveTime > 0 ? 'its resident arrays are on the CPU' : 'the GPU is no clear gain';
  }
  const { overhead, copies, arithmetic } = predict('gpu', work);
  const there = `(about ${formatTime(gpu.steady)})`;
  if (arithmetic <= Math.max(overhead, copies)) {
    return `that is too little work to pay for ${copies > overhead ? 'the copies' : 'a round trip'} to the GPU ${there}`;
  }
  if (work.doubleOperations + work.doubleFunctions > 0) return `the GPU has to emulate its doubles ${there}`;
  return `it has too few items to fill the GPU ${there}`;
}

export function reasonFor(
  call: RuntimeCall,
  work: Work,
  chosen: Quote,
  quotes: readonly Quote[],
  ground: Ground,
): string {
  const { processor } = chosen;
  const others = quotes.filter((quote) => quote !== chosen);
  if (ground === 'trial') return `It is being timed on ${processor}, which may be the fastest for calls of this size.`;
  if (ground === 'data') {
    return `Its resident arrays are on the ${processor === 'gpu' ? 'GPU' : 'CPU'}, and moving them would cost more than it saves.`;
  }
  const own = `It takes about ${formatTime(chosen.steady)} on ${processor}`;
  if (processor !== 'gpu') {
    const gpu = others.find((quote) => quote.processor === 'gpu');
    return `${own}, and ${whyNotGpu(call, work, chosen, gpu)}.`;
  }
  const next = least(others, (quote) => quote.steady);
  return `${own}, against ${formatTime(next.steady)} on ${next.processor}.`;
}
