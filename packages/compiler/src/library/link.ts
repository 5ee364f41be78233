/** Replaces each operation that a target lacks, or gets wrong, by a call into the built-in library. */
import type { Expr, IrFunction, IrKernel, Stmt } from '../ir/nodes.js';
import { mapExprs, mapOperands, rewriteStmts } from '../ir/walk.js';
import { BUNDLES, generalCall, type LibraryCall } from './catalogue.js';
import { isNative, type Target } from './native.js';
import type { Bundle } from './packed.js';
import { rewriteOf, specialCaseOf, type Linking } from './special-cases.js';

type BundleName = LibraryCall['bundle'];

const loaded = new Map<BundleName, Bundle>();
/** Each library function with its own operations linked. */
const linked: Record<Target, Map<IrFunction, IrFunction>> = { wgsl: new Map(), wasm: new Map() };

/** One walk over a kernel. Its result counts only if it found no bundle missing. */
class Linker {
  readonly missing = new Set<BundleName>();
  private misses = 0;

  constructor(private readonly linking: Linking) {}

  block(block: readonly Stmt[], inKernel: boolean): readonly Stmt[] {
    return rewriteStmts(block, (stmt) => mapExprs(stmt, (expr) => this.expr(expr, inKernel)));
  }

  /** Works from the root down, since a special case may look at an operand's own operation. */
  private expr(expr: Expr, inKernel: boolean): Expr {
    const link = (operand: Expr): Expr => this.expr(operand, inKernel);
    if (expr.kind === 'call') return { ...expr, callee: this.function(expr.callee), args: expr.args.map(link) };
    if (expr.kind !== 'op') return mapOperands(expr, link);

    const { target } = this.linking;
    const replacement =
      (inKernel ? specialCaseOf(expr, this.linking) : undefined) ??
      rewriteOf(expr, target) ??
      (isNative(expr, target) ? undefined : generalCall(expr, target));
    if (!replacement) return mapOperands(expr, link);
    if ('kind' in replacement) return link(replacement);

    const bundle = loaded.get(replacement.bundle);
    if (bundle) {
      const callee = bundle.function(replacement.name);
      return link({ kind: 'call', type: expr.type, callee, args: replacement.args });
    }
    this.missing.add(replacement.bundle);
    this.misses++;
    return mapOperands(expr, link);
  }

  private function(source: IrFunction): IrFunction {
    const done = linked[this.linking.target];
    const known = done.get(source);
    if (known) return known;
    const missesBefore = this.misses;
    const result = { ...source, body: this.block(source.body, false), result: this.expr(source.result, false) };
    if (this.misses === missesBefore) done.set(source, result);
    return result;
  }
}

export async function linkLibrary(kernel: IrKernel, target: Target): Promise<IrKernel> {
  for (;;) {
    const linker = new Linker({ target, fastMath: kernel.options.fastMath ?? false });
    const body = linker.block(kernel.body, true);
    if (linker.missing.size === 0) return { ...kernel, body };
    await Promise.all([...linker.missing].map(async (name) => loaded.set(name, (await BUNDLES[name]()).default)));
  }
}
