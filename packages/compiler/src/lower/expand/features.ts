/** The large parts of expansion that few kernels use. A build has them all. A running program loads those that its kernels reach. */
interface Features {
  arrayCalls: typeof import('./array-calls.js');
  recursion: typeof import('./recursion.js');
}

const LOADERS = {
  arrayCalls: () => import('./array-calls.js'),
  recursion: () => import('./recursion.js'),
};

const loaded: Partial<Features> = {};

class FeatureNeeded extends Error {
  constructor(readonly feature: keyof Features) {
    super(`The compiler's ${feature} has not loaded.`);
  }
}

export function provideFeatures(features: Partial<Features>): void {
  Object.assign(loaded, features);
}

export function feature<Name extends keyof Features>(name: Name): Features[Name] {
  const found: Features[Name] | undefined = loaded[name];
  if (!found) throw new FeatureNeeded(name);
  return found;
}

/** Starts an expansion again after loading each feature that it asks for. */
export async function loadingFeatures<T>(expand: () => T): Promise<T> {
  for (;;) {
    try {
      return expand();
    } catch (error) {
      if (!(error instanceof FeatureNeeded)) throw error;
      provideFeatures({ [error.feature]: await LOADERS[error.feature]() });
    }
  }
}
