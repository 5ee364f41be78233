/**
 * Rewrites a counted loop so that its iterations can be dealt out, to threads or to lanes. `exposeLoops` should have seen
 * the item, and `Partials` then gives the code for a part of the iterations.
 */
import { assign, declare, read, variable, when } from '../../ir/build.js';
import { carriedBy, hasChecks, runsToEnd } from '../../ir/loops.js';
import type { Block, Label, Loop } from '../../ir/nodes.js';
import { someStmt, writes } from '../../ir/walk.js';
import { countReads } from '../../simplify/shared.js';
import type { Memory } from '../context.js';
import { asCounted, type Counted } from '../iterations.js';
import { Carrying, innerLoopsEnd, type Carried, type Total } from './carrying.js';
import { collapse, nestOf } from '../collapse.js';
import { orderedArrayOf, outerAccesses } from './independence.js';
import { rarely, searchOf } from './search.js';
import { takeSelection, withBranches } from './selections.js';
import { takeTotal } from './totals.js';

export interface Parallelised {
  /** Takes the loop's place, and does the same when it runs in order. */
  readonly code: Block;
  /** The loops at the top of `code` whose iterations are independent but for these values. None has a jump out of its body. */
  readonly loops: ReadonlyMap<Label, Carried>;
}

const ORDERED: ReadonlySet<string> = new Set(['log', 'barrier', 'vote', 'subgroup', 'debugger']);

export const keepsOrder = ({ body }: Loop): boolean => someStmt(body, ({ kind }) => ORDERED.has(kind));

export function takeCarried(counted: Counted, memory: Memory, running?: readonly Total[]): Parallelised | string {
  const carrying = new Carrying(counted);
  const sources = carriedBy(carrying.body);
  const others = sources.filter(
    (each) => !running?.some((total) => total.variable === each) && !takeTotal(carrying, each),
  );
  carrying.body = withBranches(carrying.body, others);
  const isRead = countReads(carrying.body);
  const stuck = others.find((each) => isRead.has(each) && !takeSelection(carrying, each, memory));
  if (stuck) {
    const name = stuck.name || 'a value';
    return stuck.type === 'f64'
      ? `${name} is a double, whose roundings keep their order`
      : `${name} depends on earlier iterations`;
  }
  for (const each of others) if (!carrying.has(each)) carrying.selections.push({ variables: [each], tie: 'last' });
  if (carrying.hidesChecks && hasChecks(carrying.body)) {
    if (!innerLoopsEnd(carrying.loop)) return 'it may fail a check, and holds a loop of unknown length';
    carrying.body = carrying.speculative(carrying.body);
  }

  const { before, loop, after, doubt, totals, selections } = carrying;
  const loops = new Map([[loop.label, { totals, selections, doubt, running }]]);
  if (!doubt) return { code: [...before, loop, ...after], loops };
  if (outerAccesses(loop.body).some(writes)) return 'it stores, and might have to run again in order';
  const saved = sources.map(({ name, type }) => variable(name, type));
  const again = [
    ...sources.map((each, i) => assign(each, read(saved[i]))),
    assign(counted.counter, counted.from),
    rarely(counted.loop),
  ];
  const saving = sources.map((each, i) => declare(saved[i], read(each)));
  return { code: [...saving, ...before, loop, ...after, when(read(doubt), again)], loops };
}

/** Replaces the counted loops at the top of a block, unless one must stay as it is. */
function withEach(block: Block, rewrite: (counted: Counted) => Parallelised | string): Parallelised | string {
  const parts = block.map((stmt) => {
    const counted = asCounted(stmt);
    return counted ? rewrite(counted) : { code: [stmt], loops: new Map<Label, Carried>() };
  });
  const done = parts.filter((part) => typeof part !== 'string');
  const joined = { code: done.flatMap(({ code }) => code), loops: new Map(done.flatMap(({ loops }) => [...loops])) };
  return parts.find((part) => typeof part === 'string') ?? joined;
}

/** Gives the reason, if the iterations must run in order. */
export function parallelise(counted: Counted, memory: Memory): Parallelised | string {
  if (keepsOrder(counted.loop)) return 'it logs or waits';
  if (!runsToEnd(counted.loop)) {
    const search = searchOf(counted, memory);
    if (typeof search === 'string') return search;
    const found = withEach([...search.probe, ...search.before], (each) => parallelise(each, memory));
    return typeof found === 'string' ? found : { ...found, code: [...found.code, ...search.rest] };
  }
  const nest = nestOf(counted, memory);
  const ordered = nest.map((each) => orderedArrayOf(each, memory));
  if (ordered[0]) return `two iterations may meet in ${ordered[0].name}`;
  const free = ordered.some(Boolean) ? nest.slice(0, ordered.findIndex(Boolean)) : nest;
  return free.length > 1 ? withEach(collapse(free), (each) => takeCarried(each, memory)) : takeCarried(counted, memory);
}
