/** What a file in `bench/suites/` exports. Importing one must be cheap and must not touch the GPU. */

export interface Suite {
  readonly title: string;
  /** What a reader of the tables must know, as Markdown. */
  readonly note?: string;
  /** About how long it takes on the reference machine. `--time-limit` allows each suite a multiple of this. */
  readonly seconds?: number;
  /** It uses the repository, whose path is in `RUNWIDE_CHECKOUT`, so a built folder leaves it out. */
  readonly needsCheckout?: boolean;
  /** Its rows are short work for the GPU between long work for the host, so the GPU is kept busy meanwhile. */
  readonly keepsGpuBusy?: boolean;
  /** `small` asks for sizes that a software adapter finishes in a moment. */
  rows(small: boolean): readonly Row[];
  /** Environment variables for the process of each named contender. */
  readonly environments?: Readonly<Record<string, Readonly<Record<string, string>>>>;
  /** Targets that span rows. */
  readonly targets?: readonly Target<SuiteResults>[];
  /** Files to write beside the results, such as a chart, by name. */
  files?(results: SuiteResults): Record<string, string>;
}

export interface Row<Data = unknown, Result = unknown> {
  readonly name: string;
  /** Makes the inputs, in each contender's process. It is not timed. */
  data(): Data;
  /** Throws if a contender's result is wrong. */
  check(result: Result, data: Data): void;
  readonly contenders: Readonly<Record<string, Contender<Data, Result>>>;
  readonly targets?: readonly Target<RowResults>[];
  /** Gives this row fresh processes, for cold times and peak memory. Other rows share one for each contender. */
  readonly isolated?: boolean;
  /** For an isolated row: the contenders take this many turns, and each keeps its median process. */
  readonly processes?: number;
}

/** Sets up one way of doing a row's work. */
export type Contender<Data, Result> = ((data: Data) => Trial<Result> | Promise<Trial<Result>>) | Outside;

/** A contender in another language, which makes its own data and times itself. */
export interface Outside {
  milliseconds(): number;
}

export interface Trial<Result = unknown> {
  /** The timed work. A promise that it returns must resolve only when the work is finished. */
  run(): unknown;
  /** What the row checks, after the timing. */
  result(): Result | Promise<Result>;
  /** How many times one `run` does the work. Times are divided by it. */
  readonly repeats?: number;
  /** Runs only once, for work that takes seconds or that must be cold. */
  readonly once?: boolean;
  /** Milliseconds of untimed runs after the first, where the default is too short to reach a steady state. */
  readonly warmUp?: number;
  /** Further figures for the targets and the report, read after the timing. */
  figures?(): Record<string, number> | Promise<Record<string, number>>;
  dispose?(): unknown;
}

export interface Measurement {
  /** The median milliseconds of the work, in the steady state. */
  readonly ms: number;
  /** Milliseconds for the set-up and the first run. */
  readonly firstMs: number;
  readonly samples: number;
  /** The process's peak resident memory so far. */
  readonly peakBytes: number;
  readonly figures: Readonly<Record<string, number>>;
}

/** By contender. One that failed, or was filtered out, is missing. */
export type RowResults = Readonly<Partial<Record<string, Measurement>>>;
/** By row. */
export type SuiteResults = Readonly<Record<string, RowResults>>;

export interface Target<Results> {
  readonly label: string;
  /** `NaN` if something that it needs was not measured. */
  value(results: Results): number;
  readonly atLeast?: number;
  readonly atMost?: number;
  /** Default `×`. With `%`, the value and the bounds are fractions. */
  readonly unit?: string;
}

/** Ties a row's data and result types together. */
export function row<Data, Result>(definition: Row<Data, Result>): Row {
  return definition as Row;
}
