/** `runwide doctor`. A machine without a GPU is healthy; one whose back end fails is not. */
import type { Backend } from 'runwide';
import { threadCount } from '../../../runtime/src/platform/threads.js';
import { formatBytes, formatCount, formatTable, formatTime } from '../../../runtime/src/profile/format.js';
import { type Adapter, adviceFor, findAdapters } from './adapters.js';
import { measureRates, type Rates } from './rates.js';
import { orUsageError, printJson } from './usage.js';

interface Findings {
  node: string;
  platform: string;
  threads: number;
  adapters: Adapter[];
  rates: Partial<Record<Backend, Rates>>;
  failures: string[];
  advice: string[];
}

async function examine(): Promise<Findings> {
  const findings: Findings = {
    node: process.versions.node,
    platform: `${process.platform}-${process.arch}`,
    threads: await orUsageError(threadCount),
    adapters: [],
    rates: {},
    failures: [],
    advice: [],
  };
  try {
    findings.adapters = await findAdapters();
    findings.advice = adviceFor(findings.adapters);
  } catch (error) {
    findings.advice = [
      (error as Error).message,
      'Kernels run on the CPU. For the GPU, Node needs the `webgpu` package, which on a Mac needs macOS 26, and on Linux glibc 2.34.',
    ];
  }
  for (const backend of ['js', 'wasm', ...(findings.adapters.length > 0 ? (['gpu'] as const) : [])] as const) {
    try {
      findings.rates[backend] = await measureRates(backend);
    } catch (error) {
      findings.failures.push(`${backend}: ${(error as Error).message}`);
    }
  }
  return findings;
}

function formatAdapter({ name, software, limits, features }: Adapter): string {
  const rows = Object.entries(limits).map(([limit, value]) => [`  ${limit}`, formatCount(value)]);
  const heading = `Adapter: ${name}${software ? ' (software)' : ''}`;
  return [heading, formatTable(rows, 1), `  features: ${features.join(', ') || 'none'}`].join('\n');
}

function formatRates(rates: Findings['rates']): string {
  const rows = Object.entries(rates).map(([backend, each]) => [
    backend,
    formatTime(each.callMilliseconds),
    `${formatBytes(each.copyBytesPerSecond)}/s`,
    `${formatBytes(each.operationsPerSecond).replace('B', 'FLOP')}/s`,
  ]);
  return formatTable([['Back end', 'Small call', 'Copy', 'Arithmetic'], ...rows], 1);
}

export async function doctor({ json }: { json?: boolean }): Promise<void> {
  const findings = await examine();
  const { node, platform, threads, adapters, rates, failures, advice } = findings;
  process.exitCode = failures.length > 0 ? 1 : 0;
  if (json) return printJson(findings);
  const sections = [
    `Node ${node} on ${platform}, CPU threads: ${threads}`,
    ...adapters.map(formatAdapter),
    formatRates(rates),
    ...failures.map((failure) => `Failed on ${failure}`),
    advice.join('\n'),
  ];
  console.log(sections.filter(Boolean).join('\n\n'));
}
