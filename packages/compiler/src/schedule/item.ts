/** The passes that improve one item's code, before items are dealt to threads. */
import { Survey } from '../analysis/survey.js';
import type { Block } from '../ir/nodes.js';
import { isOverChannels } from '../loops/channels.js';
import { type Context, type Outcome, plural } from '../loops/context.js';
import { extremes } from '../loops/extremes.js';
import { fuse } from '../loops/fuse.js';
import { hoist } from '../loops/hoist.js';
import type { Journal } from '../loops/journal.js';
import { narrow } from '../loops/narrow.js';
import { cancelTerms, normaliseLoops } from '../loops/normalise.js';
import { peel } from '../loops/peel.js';
import { promote } from '../loops/promote.js';
import { scalarise } from '../loops/scalarise.js';
import { unbranch } from '../loops/unbranch.js';
import { unroll } from '../loops/unroll.js';
import { simplifyBlock } from '../simplify/index.js';
import { sharesByLine, tileableLoops } from './staging/shared-loads.js';

const UNROLL_LIMITS = { trips: 64, weight: 640 };

function unrollShortLoops(source: Block, context: Context): Outcome {
  const body = normaliseLoops(source, context);
  const tiles = context.enabled('tile') && !context.userGroups;
  const survey = new Survey(body, context);
  const tileable = tiles ? tileableLoops(survey, context).filter(sharesByLine) : [];
  const kept = new Set(tileable.map(({ loop }) => loop.label));
  const overChannels = [...survey.loops.values()].filter((counted) => isOverChannels(counted, survey));
  const favoured = new Set(overChannels.map(({ loop }) => loop.label));
  const unrolled = unroll(body, {
    ...UNROLL_LIMITS,
    keep: ({ label }) => kept.has(label),
    favour: ({ label }) => favoured.has(label),
  });
  if (unrolled.count > 0)
    return { body: cancelTerms(unrolled.body), text: `${plural(unrolled.count, 'short loop')} written out` };
  return body === source ? 'no loop is short, light and of constant length' : { body, text: 'loops count from 0' };
}

export function improveItem(item: Block, context: Context, journal: Journal): Block {
  let body = journal.run('promote', item, (each) => promote(each, context));
  body = journal.run('narrow', simplifyBlock(body), narrow);
  body = journal.run('extremes', body, (each) => extremes(each, context));
  body = journal.run('unbranch', body, (each) => unbranch(each, context));
  body = journal.run('unroll', simplifyBlock(body), (each) => unrollShortLoops(each, context));
  body = journal.run('scalarise', simplifyBlock(body), scalarise);
  if (!context.userGroups) body = journal.run('fuse', simplifyBlock(body), (each) => fuse(each, context));
  body = journal.run('hoist', body, (each) => hoist(each, context));
  if (!context.userGroups) body = journal.run('peel', body, (each) => peel(each, context));
  return simplifyBlock(body);
}
