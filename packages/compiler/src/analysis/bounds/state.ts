/** What holds at one place in a kernel, on every path to it. */
import type { Variable } from '../../ir/nodes.js';
import { all, any, keyOf, type Formula } from './host.js';
import { commonAncestor, type Knowledge } from './knowledge.js';
import { termsKey, type Linear, type Unknown } from './linear.js';
import { mergeTruths, type Truth } from './truths.js';
import type { Choice, Unknowns, Value } from './values.js';

/** Floats are not followed. */
export type Abstract = Value | Truth;

/** A store that has certainly happened, at a dispatch where the premise holds. */
export interface SureStore {
  readonly input: number;
  readonly index: Linear;
  readonly premise: Formula;
  /** It happened for each count from 0 up to these limits: the iterations of finished loops. */
  readonly repeats: ReadonlyMap<Unknown, Formula>;
}

export interface State {
  readonly knowledge: Knowledge;
  /** The mutable variables in scope. */
  readonly variables: ReadonlyMap<Variable, Abstract>;
  readonly stores: ReadonlyMap<string, SureStore>;
}

/** More would only slow the analysis: forgetting a store costs an upload at worst. */
const MAX_STORES = 64;

export function withStore(state: State, store: SureStore): State {
  const key = `${store.input} ${termsKey(store.index)} ${keyOf(store.index.constant)} ${[...store.repeats.keys()].map(({ id }) => id).join()}`;
  if (state.stores.size >= MAX_STORES) return state;
  const premise = any(state.stores.get(key)?.premise ?? 0, store.premise);
  return { ...state, stores: new Map(state.stores).set(key, { ...store, premise }) };
}

export function withVariable(state: State, variable: Variable, value: Abstract): State {
  return { ...state, variables: new Map(state.variables).set(variable, value) };
}

/** `undefined` is the state of a place that nothing reaches. */
export function assuming(state: State, { yes, no }: Truth): State | undefined {
  // `a || b` teaches nothing, but it may be that it never holds.
  const knowledge = state.knowledge.assume(yes.facts, yes.facts.length === 0 ? no.proof(state.knowledge) : 0);
  return knowledge.dead === 1 ? undefined : { ...state, knowledge };
}

export function mergeAbstract(unknowns: Unknowns, choices: readonly Choice<Abstract>[], shared: Knowledge): Abstract {
  if ('yes' in choices[0].value) return mergeTruths(choices as Choice<Truth>[], shared);
  return unknowns.merge(choices as Choice[]);
}

/** The state where paths meet. It keeps the variables that `outer` has. */
export function join(unknowns: Unknowns, outer: State, paths: readonly (State | undefined)[]): State | undefined {
  const states = paths.filter((state) => state !== undefined);
  if (states.length === 0) return undefined;
  const knowledge = states.map((state) => state.knowledge).reduce(commonAncestor);
  const variables = new Map<Variable, Abstract>();
  for (const variable of outer.variables.keys()) {
    const choices = states.map((state) => ({ value: state.variables.get(variable)!, knowledge: state.knowledge }));
    variables.set(variable, mergeAbstract(unknowns, choices, knowledge));
  }
  return { knowledge, variables, stores: joinStores(states) };
}

function joinStores(states: readonly State[]): State['stores'] {
  if (states.every(({ stores }) => stores === states[0].stores)) return states[0].stores;
  const joined = new Map(states.flatMap(({ stores }) => [...stores]));
  for (const [key, store] of joined) {
    const versions = states.map(({ stores }) => stores.get(key));
    if (versions.every((version) => version === store)) continue;
    const premise = all(...states.map(({ knowledge }, i) => any(knowledge.dead, versions[i]?.premise ?? 0)));
    if (premise === 0) joined.delete(key);
    else joined.set(key, { ...store, premise });
  }
  return joined;
}
