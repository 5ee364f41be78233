/**
 * Finds what is the same for every item of a group. It is no bolder than WGSL's analysis, so a barrier
 * that it finds in uniform control flow compiles. A variable is uniform everywhere or nowhere.
 */
import type { Block, BuiltinName, Expr, Label, Stmt, Variable } from '../ir/nodes.js';
import { declaredBy, someExpr, visitExpr } from '../ir/walk.js';

export interface Uniformity {
  isUniform(expr: Expr): boolean;
  /** Whether all items of a group reach this statement of the analysed body together, or none does. */
  isUniformControl(stmt: Stmt): boolean;
}

const PER_ITEM: ReadonlySet<BuiltinName> = new Set<BuiltinName>([
  'globalId',
  'localId',
  'threadId',
  'threadIndex',
  'subgroupLane',
  'subgroupSize',
]);

function isSource(expr: Expr): boolean {
  return expr.kind === 'load' ? expr.array.space !== 'constant' : expr.kind === 'builtin' && PER_ITEM.has(expr.name);
}

/** A variable, or a point in the control flow. */
type Node = object;

const VARYING: Node = {};

/** Says what varies if something else does. */
class Graph {
  readonly controls = new Map<Stmt, Node[]>();
  private readonly dependents = new Map<Node, Node[]>();
  /** The jumps so far whose label is still open. */
  private jumps: { label: Label; control: Node }[] = [];

  private link(source: Node, dependent: Node): void {
    const list = this.dependents.get(source);
    if (list) list.push(dependent);
    else this.dependents.set(source, [dependent]);
  }

  private flow(control: Node, value: Expr, dependent: Node): Node {
    this.link(control, dependent);
    visitExpr(value, (expr) => {
      if (isSource(expr)) this.link(VARYING, dependent);
      else if (expr.kind === 'variable') this.link(expr.variable, dependent);
    });
    return dependent;
  }

  /** Items meet again after a statement, unless some have jumped past that point. */
  private rejoin(control: Node, firstJump: number, closed?: Label): Node {
    const open = this.jumps.splice(firstJump).filter(({ label }) => label !== closed);
    if (open.length === 0) return control;
    const after = {};
    this.link(control, after);
    for (const jump of open) {
      this.link(jump.control, after);
      this.jumps.push(jump);
    }
    return after;
  }

  private stmt(stmt: Stmt, control: Node): Node {
    const firstJump = this.jumps.length;
    switch (stmt.kind) {
      case 'let':
      case 'assign':
        this.flow(control, stmt.value, stmt.variable);
        return control;
      case 'break':
      case 'continue':
        this.jumps.push({ label: stmt.label, control });
        return control;
      case 'if': {
        const inside = this.flow(control, stmt.condition, {});
        this.block(stmt.then, inside);
        this.block(stmt.else, inside);
        return this.rejoin(control, firstJump);
      }
      case 'loop': {
        const inside = this.flow(control, stmt.condition, {});
        this.block(stmt.body, inside);
        this.block(stmt.update, inside);
        for (const jump of this.jumps.slice(firstJump)) this.link(jump.control, inside);
        return this.rejoin(control, firstJump, stmt.label);
      }
      case 'block':
        this.block(stmt.body, control);
        return this.rejoin(control, firstJump, stmt.label);
      case 'eachItem':
        this.block(stmt.body, VARYING);
        return control;
      default:
        for (const result of declaredBy(stmt)) this.link(stmt.kind === 'vote' ? control : VARYING, result);
        return control;
    }
  }

  block(block: Block, entry: Node): void {
    let control = entry;
    for (const stmt of block) {
      // One node may stand in several places.
      this.controls.set(stmt, [...(this.controls.get(stmt) ?? []), control]);
      control = this.stmt(stmt, control);
    }
  }

  varying(): ReadonlySet<Node | Variable> {
    const reached = new Set([VARYING]);
    for (const node of reached) for (const dependent of this.dependents.get(node) ?? []) reached.add(dependent);
    return reached;
  }
}

export function analyseUniformity(body: Block): Uniformity {
  const graph = new Graph();
  graph.block(body, {});
  const varying = graph.varying();
  return {
    isUniform: (root) =>
      !someExpr(root, (expr) => isSource(expr) || (expr.kind === 'variable' && varying.has(expr.variable))),
    isUniformControl: (stmt) => graph.controls.get(stmt)?.every((control) => !varying.has(control)) ?? false,
  };
}
