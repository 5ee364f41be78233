declare const RUNWIDE_COMPILER: string | undefined;

/** A hash of the compiler's code, which the build fills in. Sources that run unbuilt have none. */
export const COMPILER_HASH = typeof RUNWIDE_COMPILER === 'string' ? RUNWIDE_COMPILER : undefined;
