/** Expands a tree, again and again until what its variables hold has settled. */
import { getOrAdd } from '../../../../format/src/maps.js';
import type { Input, TreeModule, TreeOptions } from '../../../../format/src/tree/nodes.js';
import { variablesOf, visitTree } from '../../../../format/src/tree/walk.js';
import type { IrFunction } from '../../ir/nodes.js';
import { declareDeepPools } from '../features.js';
import type { Cell, FlatProgram } from '../flat.js';
import { splitLifetimes } from '../lifetimes.js';
import { LIMITS } from '../limits.js';
import { callFunction } from './functions/calls.js';
import { Expansion, Facts, LimitPassed, type Source } from './expansion.js';
import { toScalar } from './scalars.js';
import { settle } from './settle.js';
import { scalar } from './values.js';

/** Each attempt learns all it can, so only a long chain of variables that shape one another needs many. */
const MOST_ATTEMPTS = 40;

export interface ExpandRequest {
  readonly tree: TreeModule;
  readonly entry: number;
  readonly inputs?: readonly Input[];
  readonly options?: TreeOptions;
  /** Marks library code. Gives the function to call in place of inlining one. */
  readonly separate?: (id: number) => IrFunction | undefined;
}

const reassignedByTree = new WeakMap<TreeModule, Set<number>>();

function reassignedVariables(tree: TreeModule): Set<number> {
  return getOrAdd(reassignedByTree, tree, () => {
    const found = new Set<number>();
    visitTree(tree.functions, (node) => {
      if (node.kind === 'assign' || node.kind === 'update') for (const id of variablesOf(node.target)) found.add(id);
    });
    return found;
  });
}

/** A library function's parameters. One without an annotation is a boolean. */
function parameterCells(x: Expansion, entry: number): Cell[] {
  const { functions, variables } = x.source.tree;
  return functions[entry].parameters.map(({ target }) => {
    const { name, annotation } = variables[variablesOf(target)[0]];
    return x.cell('parameter', [], { name, annotation, boolean: !annotation });
  });
}

const programs = new WeakMap<TreeModule, FlatProgram>();

/** A kernel's tree is expanded once. It may ask for a feature that has not loaded: see `features.ts`. */
export function expandProgram(request: ExpandRequest): FlatProgram {
  if (request.separate) return expandAnew(request);
  return getOrAdd(programs, request.tree, () => expandAnew(request));
}

function expandAnew({ tree, entry, inputs = [], options = {}, separate }: ExpandRequest): FlatProgram {
  const drawsFloats = options.drawsFloats ?? options.precision === 'f32';
  const source: Source = {
    tree,
    inputs,
    options,
    recursionDepth: options.recursionDepth ?? LIMITS.recursionDepth,
    reassigned: reassignedVariables(tree),
    drawsFloats,
    separate,
  };
  const facts = new Facts();
  const library = separate !== undefined;
  for (let attempt = 1; ; attempt++) {
    const x = new Expansion(source, facts, tree.functions[entry].at);
    const program = {
      inputs,
      options,
      library,
      cells: x.cells,
      bindings: x.bindings,
      problems: x.problems,
      expectations: x.expectations,
      reached: facts.reached,
      throws: false,
      mayOutgrow: false,
      isOpen: false,
    };
    try {
      if (attempt > MOST_ATTEMPTS)
        x.passLimit('What its variables hold does not settle: an object may contain itself.');
      if (facts.deepPools.size > 0) declareDeepPools(x);
      for (const id of facts.scratch)
        callFunction(x, tree.functions[id], { kind: 'function', id, scope: x.frame.scope }, []);
      const parameters = library ? parameterCells(x, entry) : [];
      const value = callFunction(
        x,
        undefined,
        { kind: 'function', id: entry, scope: x.frame.scope },
        parameters.map(scalar),
      );
      const result = library ? toScalar(x, value) : undefined;
      settle(x);
      if (x.stale) continue;
      const steps = [...x.prologue, ...x.steps];
      if (!library) splitLifetimes(steps, x.cells);
      return { ...program, steps, parameters, result, throws: x.throws, mayOutgrow: x.mayOutgrow, isOpen: x.isOpen };
    } catch (error) {
      if (!(error instanceof LimitPassed)) throw error;
      return { ...program, steps: [], parameters: [], problems: x.problems.slice(-1) };
    }
  }
}
