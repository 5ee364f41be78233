/** The sentence in a report that says why `auto` ran a call where it did. */
import type { RuntimeCall } from '../call/call.js';
import { formatTime } from '../profile/format.js';
import { knownGpu, warmingProcessor, whyAvoided } from './availability.js';
import type { Facts } from './decision.js';
import { predict } from './model.js';
import { least, type Quote } from './policy.js';

/** What decided: the times, a trial, or where the resident data is. */
export type Ground = 'speed' | 'trial' | 'data';

function timeOf({ steady, isMeasured }: Quote): string {
  return `${isMeasured ? 'a measured' : 'a predicted'} ${formatTime(steady)}`;
}

function whyNotGpu(call: RuntimeCall, { work, quotes }: Facts, chosen: Quote): string {
  const gpu = quotes.find(({ processor }) => processor === 'gpu');
  if (!gpu) return `the GPU is not used, because ${whyAvoided('gpu', call) ?? 'it has just failed'}`;
  if (warmingProcessor() === 'gpu') return 'the GPU is starting in the background';
  if (gpu.steady < chosen.steady) {
    if (gpu.unpaid > 0) return `that is too little work to pay for setting up the GPU (${formatTime(gpu.unpaid)})`;
    return gpu.moveTime > 0 ? 'its resident arrays are on the CPU' : 'the GPU is no clear gain';
  }
  const { overhead, copies, arithmetic } = predict('gpu', work);
  const there = `(${timeOf(gpu)})`;
  // Only opening it would show whether there is one.
  const theGpu = knownGpu() ? 'the GPU' : 'a GPU, if there is one';
  if (arithmetic <= Math.max(overhead, copies)) {
    return `that is too little work to pay for ${copies > overhead ? 'the copies' : 'a round trip'} to ${theGpu} ${there}`;
  }
  return work.hasDoubles
    ? `the GPU has to emulate its doubles ${there}`
    : `it has too few items to fill the GPU ${there}`;
}

export function reasonFor(call: RuntimeCall, facts: Facts, chosen: Quote, ground: Ground): string {
  const { processor } = chosen;
  if (ground === 'trial') return `It is being timed on ${processor}, which may be the fastest for calls of this size.`;
  if (ground === 'data') {
    return `Its resident arrays are on the ${processor === 'gpu' ? 'GPU' : 'CPU'}, and moving them would cost more than it saves.`;
  }
  const own = `It takes ${timeOf(chosen)} on ${processor}`;
  if (processor !== 'wasm' && warmingProcessor() === 'wasm') return `${own}, and wasm is starting in the background.`;
  if (processor !== 'gpu') return `${own}, and ${whyNotGpu(call, facts, chosen)}.`;
  const others = facts.quotes.filter((quote) => quote !== chosen);
  const next = least(others, ({ steady }) => steady);
  return `${own}, against ${timeOf(next)} on ${next.processor}.`;
}
