/** A package's file in a UMD wrapper, read as the CommonJS module that it is to Node and to bundlers. */
import { forEachDescendant, unwrap } from './syntax.js';
import { ts } from './typescript.js';

/** `(function () {…})(…)`, however it is spelled. */
function wrapperIn({
  statements,
}: ts.SourceFile): [wrapper: ts.FunctionExpression, args: readonly ts.Expression[]] | undefined {
  const [only, ...others] = statements.filter(
    (each) => !ts.isEmptyStatement(each) && !(ts.isExpressionStatement(each) && ts.isStringLiteral(each.expression)),
  );
  if (others.length > 0 || !only || !ts.isExpressionStatement(only)) return undefined;
  const call = unwrap(ts.isPrefixUnaryExpression(only.expression) ? only.expression.operand : only.expression);
  if (!ts.isCallExpression(call)) return undefined;
  const callee = unwrap(call.expression);
  const isBound = ts.isPropertyAccessExpression(callee) && callee.name.text === 'call';
  const wrapper = isBound ? unwrap(callee.expression) : callee;
  return ts.isFunctionExpression(wrapper) ? [wrapper, call.arguments.slice(isBound ? 1 : 0).map(unwrap)] : undefined;
}

/** The arguments that the wrapper gives its factory where there is a `module`. */
function commonJsArguments(wrapper: ts.FunctionExpression, factory: string): string[] | undefined {
  const found: string[][] = [];
  forEachDescendant(wrapper.body, (node) => {
    if (ts.isCallExpression(node) && node.expression.getText() === factory)
      found.push(node.arguments.map((each) => each.getText()));
  });
  return found.find((args) => args.every((text) => /^(exports|require\((['"])[^'"]*\2\))$/.test(text)));
}

const blank = (text: string): string => text.replace(/[^\r\n]/g, ' ');

/** Every statement keeps its line. Gives any other text as it is. */
export function withoutUmdWrapper(text: string): string {
  if (!/\btypeof (exports|module)\b/.test(text)) return text;
  const [wrapper, args = []] = wrapperIn(ts.createSourceFile('umd.js', text, ts.ScriptTarget.ESNext, true)) ?? [];
  if (!wrapper) return text;
  const index = args.findIndex(ts.isFunctionExpression);
  const factory = index < 0 ? wrapper : (args[index] as ts.FunctionExpression);
  const given =
    index < 0
      ? args.map((each) => each.getText())
      : commonJsArguments(wrapper, wrapper.parameters[index]?.name.getText());
  if (!given) return text;
  const bindings = factory.parameters
    .map(({ name }, i) => [name.getText(), given[i] ?? 'undefined'])
    .flatMap(([name, value]) => (name === value ? [] : `var ${name} = ${value.replace(/\s+/g, ' ')};`));
  const { pos, end } = factory.body.statements;
  const last = factory.body.statements.at(-1);
  const result = index >= 0 && last && ts.isReturnStatement(last) && last.expression ? last.getStart() : end;
  const exported = text.slice(result, end).replace(/^return/, 'module.exports = ');
  return bindings.join('') + blank(text.slice(0, pos)) + text.slice(pos, result) + exported;
}
