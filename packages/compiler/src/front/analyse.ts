/** Finds the kernels of one file, converts them, and collects all that is wrong with them. */
import { DESCRIPTOR_KEY } from '../../../format/src/descriptor.js';
import type { Reason } from '../diagnostics/catalogue.js';
import type { CallStep, Finding, SourceLocation } from '../diagnostics/diagnostic.js';
import type { Site } from '../ir/nodes.js';
import { expand } from '../lower/expand/index.js';
import { findProblems } from '../lower/index.js';
import type { Problem } from '../lower/problems.js';
import { findKernelClasses, type KernelClass } from './source/classes.js';
import type { FunctionStamp } from './compiled.js';
import { stampGivenFunctions } from './given-functions.js';
import { type Conversion, convertKernel, isRunnable, onlyAddsData } from './convert/kernel.js';
import type { Checked, Programs } from './source/programs.js';
import { shortText, locate, locateNode, plainName } from './source/syntax.js';
import { ts } from './source/typescript.js';

export interface AnalysedKernel {
  readonly kernel: KernelClass;
  /** Absent if the class runs a published ancestor's descriptor, or if the conversion failed. */
  readonly conversion?: Conversion;
  readonly findings: readonly Finding[];
}

export interface AnalysedFile {
  readonly checked: Checked;
  readonly kernels: readonly AnalysedKernel[];
  readonly functions?: readonly FunctionStamp[];
  /** The findings that belong to no known kernel. */
  readonly findings: readonly Finding[];
}

/** Problems that a stand-in for refused code cannot cause. */
const INDEPENDENT_PROBLEMS: readonly Reason[] = ['dynamic-allocation', 'writes-host', 'shared-write'];

/** Findings that may only mean that a type from a package or the DOM was missing. */
const TYPE_DEPENDENT: readonly Reason[] = [
  'unknown-name',
  'untyped-input',
  'unsupported-input',
  'foreign-call',
  'unknown-property',
  'not-a-number',
  'not-an-array',
];

function placeOfClass(checked: Checked, { node }: KernelClass): SourceLocation {
  return locateNode(checked, node.name ?? node);
}

/** A crash of the compiler is reported like any refusal, so that the kernel still runs. */
export function findingOfCrash(error: unknown, location: SourceLocation): Finding {
  const isOverflow = error instanceof RangeError && error.message.includes('call stack');
  return isOverflow
    ? { reason: 'too-large', subject: 'This code nests too deeply for the compiler.', location, chain: [] }
    : { reason: 'internal', subject: String(error), location, chain: [] };
}

export function crashOf(checked: Checked, kernel: KernelClass, error: unknown): Finding {
  return findingOfCrash(error, placeOfClass(checked, kernel));
}

function findingOfProblem({ builder }: Conversion, { reason, subject = '', site }: Problem): Finding {
  const find = (place: Site): SourceLocation =>
    builder.locate(place) ?? placeOfClass(builder.world, builder.world.kernel!);
  const chain: CallStep[] = [];
  for (let call = site.caller; call; call = call.caller) chain.push({ caller: call.function, location: find(call) });
  if (reason === 'refused') return { ...builder.deferred[Number(subject)], chain };
  return { reason, subject, location: find(site), chain };
}

function analyseKernel(checked: Checked, kernel: KernelClass): AnalysedKernel {
  if (onlyAddsData(kernel)) return { kernel, findings: [] };
  let refusals: readonly Finding[] = [];
  try {
    const conversion = convertKernel(checked, kernel);
    refusals = conversion.builder.findings;
    const { tree } = conversion;
    const program = tree && expand({ ...tree, tree });
    const found = program?.isOpen ? program.problems : tree ? findProblems(tree) : [];
    const isWhole = !program?.isOpen && refusals.length === 0 && found.every(({ reason }) => reason !== 'refused');
    const problems = found
      .filter(({ reason }) => isWhole || reason === 'refused' || INDEPENDENT_PROBLEMS.includes(reason))
      .map((problem) => findingOfProblem(conversion, problem));
    return { kernel, conversion, findings: [...refusals, ...problems] };
  } catch (error) {
    return { kernel, findings: refusals.length > 0 ? refusals : [crashOf(checked, kernel, error)] };
  }
}

function hasDescriptor({ node }: KernelClass): boolean {
  return node.members.some((member) => plainName(member.name) === DESCRIPTOR_KEY);
}

/** The tree of a broken file would only mislead, and so would the errors after the first. */
function firstSyntaxError(checked: Checked): Finding | undefined {
  const error = checked.program.getSyntacticDiagnostics(checked.file).at(0);
  if (!error) return undefined;
  const subject = ts.flattenDiagnosticMessageText(error.messageText, ' ');
  const location = locate(checked, checked.file, error.start, error.start + error.length);
  return { reason: 'syntax-error', subject, location, chain: [] };
}

function analyseWith(checked: Checked, givesFunctions: boolean): AnalysedFile & { readonly lacksTypes: boolean } {
  const syntaxError = firstSyntaxError(checked);
  if (syntaxError) return { checked, kernels: [], findings: [syntaxError], lacksTypes: false };
  const search = findKernelClasses(checked);
  const kernels = search.kernels
    .filter((kernel) => isRunnable(kernel) && !hasDescriptor(kernel))
    .map((kernel) => analyseKernel(checked, kernel));
  const lacksTypes = ({ findings, conversion }: AnalysedKernel): boolean =>
    findings.some(({ reason }) => TYPE_DEPENDENT.includes(reason)) || !!conversion?.builder.world.unresolvedTypes.size;
  const findings = search.unknownBases
    .filter((base) => /\bthis\.getGlobalId\(/.test(ts.findAncestor(base.parent, ts.isClassLike)!.getText()))
    .map((base): Finding => ({
      reason: 'unknown-base',
      subject: shortText(base),
      location: locateNode(checked, base),
      chain: [],
    }));
  const linked = kernels.flatMap(({ conversion }) => conversion?.builder.linked ?? []);
  const functions = givesFunctions || linked.length > 0 ? stampGivenFunctions(checked, linked) : undefined;
  // Only a package's types tell whether it takes or gives functions.
  const importsPackages = !!functions && /['"](?!runwide['"/])[@a-z][^'"\s]*['"];?$/m.test(checked.file.text);
  return {
    checked,
    kernels,
    functions,
    findings,
    lacksTypes: importsPackages || search.unknownBases.length > 0 || kernels.some(lacksTypes),
  };
}

export function analyseFile(programs: Programs, path: string, text: string, givesFunctions: boolean): AnalysedFile {
  let analysed = analyseWith(programs.check(path, text, 'project'), givesFunctions);
  const code = new Set<string>();
  // Types may lead to more of a kernel, and that to more packages.
  for (let isFull = false; ; isFull = true) {
    const known = code.size;
    for (const each of analysed.checked.missingCode) code.add(each);
    if (code.size === known && (isFull || !analysed.lacksTypes)) return analysed;
    analysed = analyseWith(programs.check(path, text, 'everything', code), givesFunctions);
  }
}
