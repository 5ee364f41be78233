/** Runs the editor's program once, or frame by frame, and shows what it does. */
import { transfer } from 'comlink';
import { noteActivity, setState } from './jobs.js';
import { nextPicture } from './media.js';
import { showPrediction } from './views/race.js';
import { addOutput, showFailure, showNote, showPicker, showPicture, showWork } from './views/result.js';
import { askCompiler, startRunner, type Connection } from './workers.js';
import type { Message, Outcome, Prediction } from './workers/protocol.js';
import type { Runner } from './workers/runner.js';

const SYNTAX_ERROR = 'RW100';
/** How often an animation's figures change. */
const FIGURES_MS = 1000;

export interface Program {
  readonly code: string;
  /** Gives the line of the source that a message is about, if it is known. */
  lineOf(message: Message): Promise<number | undefined>;
}

export interface Run {
  readonly runner: Connection<Runner>;
  readonly outcome: Outcome;
  readonly prediction: Prediction;
}

/** Gives nothing if it has a syntax error, which it shows. */
export async function compileProgram(source: string, signal: AbortSignal): Promise<Program | undefined> {
  const { diagnostics } = await askCompiler((compiler) => compiler.check(source));
  const code = await askCompiler((compiler) => compiler.code(source));
  signal.throwIfAborted();
  const error = diagnostics.find((diagnostic) => diagnostic.code === SYNTAX_ERROR);
  if (error) return void showFailure(error.message, error.location.line);
  const lineOf = async ({ place }: Message): Promise<number | undefined> => {
    if (!place || 'sourceLine' in place) return place?.sourceLine;
    return askCompiler((compiler) => compiler.sourceLineOf(source, place.line, place.column)).catch(() => undefined);
  };
  return { code, lineOf };
}

export async function askForFrame(runner: Connection<Runner>, frames: Outcome['frames']): Promise<Outcome> {
  const picture = frames === 'pictures' ? await nextPicture() : undefined;
  return { ...(await runner.ask((remote) => remote.frame(picture && transfer(picture, [picture])))), frames };
}

async function showOutcomeFailure(program: Program, { failure }: Outcome, signal: AbortSignal): Promise<void> {
  const line = await program.lineOf(failure!);
  signal.throwIfAborted();
  showFailure(failure!.text, line);
}

/** Runs the program up to its end or its first frame. Gives nothing if it fails. */
export async function runOnce(
  program: Program,
  runner: Connection<Runner>,
  signal: AbortSignal,
): Promise<Run | undefined> {
  runner.onNotice = (notice) => {
    if ('message' in notice) addOutput(notice.message, program.lineOf(notice.message));
    else showWork(notice.work);
    if (!('message' in notice) || notice.message.level !== 'error') noteActivity();
  };
  showNote('Running…');
  let outcome = await runner.ask((remote) => remote.run(program.code));
  if (outcome.frames) {
    showPicker(outcome.frames === 'pictures');
    outcome = await askForFrame(runner, outcome.frames);
  }
  showPicture(outcome.picture);
  showWork(outcome.work);
  if (outcome.failure) {
    await showOutcomeFailure(program, outcome, signal);
    // Its timers and queued calls would go on, and write over the error.
    return void runner.end(undefined);
  }
  const prediction = await runner.ask((remote) => remote.explain());
  showPrediction(prediction, outcome.work);
  return { runner, outcome, prediction };
}

async function animate(program: Program, { runner, outcome: { frames } }: Run, signal: AbortSignal): Promise<void> {
  setState('live');
  let period = { start: performance.now(), frames: 0, time: 0 };
  for (;;) {
    await new Promise(requestAnimationFrame);
    const outcome = await askForFrame(runner, frames);
    if (outcome.failure) {
      runner.end(undefined);
      return showOutcomeFailure(program, outcome, signal);
    }
    showPicture(outcome.picture);
    period.frames++;
    period.time += outcome.work.time;
    const elapsed = performance.now() - period.start;
    if (elapsed < FIGURES_MS) continue;
    showWork({ ...outcome.work, time: period.time / period.frames }, (1000 * period.frames) / elapsed);
    period = { start: performance.now(), frames: 0, time: 0 };
  }
}

export async function run(source: string, signal: AbortSignal, { mayMove = true } = {}): Promise<void> {
  // It loads while the compiler works.
  const runner = startRunner(signal);
  const program = await compileProgram(source, signal);
  const first = program && (await runOnce(program, runner, signal));
  if (first?.outcome.frames && mayMove) await animate(program!, first, signal);
}
