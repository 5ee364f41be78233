/** The ways in which one kernel's code is changed for its shared elements. */
import type { Treatment } from '../../../../format/src/contracts/sharing.js';
import { getOrAdd } from '../../../../format/src/maps.js';
import { needsUserGroups } from '../../ir/ids.js';
import type { IrKernel } from '../../ir/nodes.js';
import { simplify } from '../../simplify/index.js';
import type { Code } from './code.js';
import { Stamps, type Contested } from './stamps.js';
import { asAtomics, replaceStatements } from './totals.js';
import type { Use } from './uses.js';

type Recipe = Pick<Treatment, 'atomics' | 'contested'>;

export class Treatments {
  readonly #treatments = new Map<string, Treatment>();
  readonly #kernels = new Map<string, IrKernel>();
  readonly #usual: Recipe;

  /** `usual` are the totals that are atomics without a treatment. */
  constructor(
    private readonly kernel: IrKernel,
    private readonly code: Code,
    private readonly uses: readonly Use[],
    private readonly inputs: number,
    usual: ReadonlySet<Use>,
  ) {
    this.#usual = this.#recipeOf(usual, []);
  }

  /** `undefined` where the usual code will do. */
  of(atomics: ReadonlySet<Use>, contested: readonly Contested[]): Treatment | undefined {
    const recipe = this.#recipeOf(atomics, contested);
    const key = keyOf(recipe);
    if (key !== keyOf(this.#usual) && !this.#treatments.has(key)) {
      const isChecked = contested.length > 0 || [...atomics].some(({ total }) => total!.isChecked);
      this.#treatments.set(key, { ...recipe, isChecked, stamped: this.#stampsOf(recipe)?.layout ?? [] });
    }
    return this.#treatments.get(key);
  }

  kernelFor(recipe: Recipe = this.#usual): IrKernel {
    const key = keyOf(recipe);
    return getOrAdd(this.#kernels, key, () => this.#rewritten(recipe));
  }

  #recipeOf(atomics: ReadonlySet<Use>, contested: readonly Contested[]): Recipe {
    const { uses } = this;
    return {
      atomics: uses.flatMap((use, i) => (atomics.has(use) ? i : [])),
      contested: contested.map(({ inputs, pairs }) => ({
        inputs,
        pairs: pairs.map(([a, b]) => [uses.indexOf(a), uses.indexOf(b)]),
      })),
    };
  }

  #stampsOf({ atomics, contested }: Recipe): Stamps | undefined {
    const { uses } = this;
    if (contested.length === 0) return undefined;
    const memories = contested.map(({ inputs, pairs }): Contested => ({
      inputs,
      pairs: pairs.map(([a, b]) => [uses[a], uses[b]]),
    }));
    return new Stamps(
      this.code,
      this.inputs,
      needsUserGroups(this.kernel.body),
      memories,
      new Set(atomics.map((i) => uses[i])),
    );
  }

  #rewritten(recipe: Recipe): IrKernel {
    const stamps = this.#stampsOf(recipe);
    if (recipe.atomics.length === 0 && !stamps) return this.kernel;
    const replace = asAtomics(recipe.atomics.map((i) => this.uses[i].total!));
    const body = replaceStatements(
      this.code.body,
      (stmt, inner) => stamps?.around(stmt, replace(stmt, inner)) ?? replace(stmt, inner),
    );
    return simplify({ ...this.kernel, body: stamps?.finish(body) ?? body });
  }
}

const keyOf = ({ atomics, contested }: Recipe): string => JSON.stringify([atomics, contested]);
