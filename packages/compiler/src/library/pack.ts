/** For the build: writes what `packed.ts` reads. */
import { getOrAdd } from '../../../format/src/maps.js';
import type { LibraryTree } from '../../../format/src/tree/nodes.js';
import { constant } from '../ir/build.js';
import type { Block, Expr, IrFunction, Label, Loop, Stmt, Variable } from '../ir/nodes.js';
import { resultType } from '../ir/operations.js';
import { printFunction } from '../ir/print.js';
import { validateFunction } from '../ir/validate.js';
import { lowerLibraryFunction } from '../lower/known-kinds.js';
import { Bundle, type Head, type Packed, type PackedBundle } from './packed.js';

function packFunction(fn: IrFunction, intern: (head: Head) => number): PackedBundle['functions'][string] {
  const variables = new Map<Variable, number>();
  const labels: Label[] = [];
  const node = (head: Head, ...children: Packed[]): Packed =>
    children.length > 0 ? [intern(head), ...children] : intern(head);
  const reference = (variable: Variable): number => variables.get(variable)! - variables.size;

  function declare(variable: Variable): Head {
    variables.set(variable, variables.size);
    return ['let', variable.name, variable.type, variable.mutable];
  }

  function packExpr(expr: Expr): Packed {
    switch (expr.kind) {
      case 'variable':
        return reference(expr.variable);
      case 'const':
        return node(['const', expr.type, Object.is(expr.value, -0) ? '-0' : String(expr.value)]);
      case 'op': {
        const implied = resultType(
          expr.op,
          expr.args.map(({ type }) => type),
        );
        return node(implied ? ['op', expr.op] : ['op', expr.op, expr.type], ...expr.args.map(packExpr));
      }
      case 'call':
        return node(['call', expr.callee.name], ...expr.args.map(packExpr));
      case 'load':
        return node(['load', expr.array.name, expr.array.element, expr.array.values!], packExpr(expr.index));
      default:
        throw new Error(`The library function ${fn.name} holds a ${expr.kind}`);
    }
  }

  function packCount({ count }: Loop): Packed[] {
    return count ? [packExpr(count.from), packExpr(constant('f64', count.step))] : [];
  }

  function packStmt(stmt: Stmt): Packed {
    switch (stmt.kind) {
      case 'let': {
        const value = packExpr(stmt.value);
        return node(declare(stmt.variable), value);
      }
      case 'assign':
        return node(['assign'], reference(stmt.variable), packExpr(stmt.value));
      case 'if':
        return node(['if'], packExpr(stmt.condition), packBlock(stmt.then), packBlock(stmt.else));
      case 'loop':
      case 'block': {
        labels.push(stmt.label);
        const children =
          stmt.kind === 'loop'
            ? [packExpr(stmt.condition), ...packCount(stmt), packBlock(stmt.body), packBlock(stmt.update)]
            : [packBlock(stmt.body)];
        labels.pop();
        return node([stmt.kind, stmt.label.name], ...children);
      }
      case 'break':
      case 'continue':
        return node([stmt.kind, labels.indexOf(stmt.label)]);
      case 'comment':
        return node(['comment', stmt.text]);
      default:
        throw new Error(`The library function ${fn.name} holds a ${stmt.kind}`);
    }
  }

  const packBlock = (block: Block): Packed => node(['list'], ...block.map(packStmt));
  return [fn.parameters.map((parameter) => intern(declare(parameter))), packBlock(fn.body), packExpr(fn.result)];
}

export function packBundle(tree: LibraryTree): PackedBundle {
  const positions = new Map<string, number>();
  function intern(head: Head): number {
    const key = JSON.stringify(head);
    return getOrAdd(positions, key, () => positions.size);
  }

  const lowered = Object.keys(tree.exports).map((name) => lowerLibraryFunction(tree, name));
  lowered.forEach(validateFunction);
  const functions = Object.fromEntries(lowered.map((fn) => [fn.name, packFunction(fn, intern)]));
  const packed = { heads: [...positions.keys()].map((key) => JSON.parse(key) as Head), functions };

  const bundle = new Bundle(packed);
  const changed = lowered.find((fn) => printFunction(bundle.function(fn.name)) !== printFunction(fn));
  if (changed) throw new Error(`Packing changes the library function ${changed.name}`);
  return packed;
}
