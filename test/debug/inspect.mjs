// Runs a bundle under V8's inspector, as an editor would, and prints each pause in terms of the source.
// Arguments: the bundle, an expression to watch, how to go on after a pause, and the source lines to break at.
import { readFileSync } from 'node:fs';
import { Session } from 'node:inspector';
import { pathToFileURL } from 'node:url';
import { allGeneratedPositionsFor, LEAST_UPPER_BOUND, originalPositionFor, TraceMap } from '@jridgewell/trace-mapping';

const [bundle, expression, goOn, ...lines] = process.argv.slice(2);
const url = pathToFileURL(bundle).href;
const map = new TraceMap(readFileSync(`${bundle}.map`, 'utf8'));
const source = map.sources.find((name) => name.endsWith('stepped.ts'));
const pauses = [];

const session = new Session();
session.connect();
session.post('Debugger.enable');
// As the strictest editors do, it takes only the first copy of a line's leftmost mapping.
for (const line of lines.map(Number)) {
  const copies = allGeneratedPositionsFor(map, { source, line, column: 0, bias: LEAST_UPPER_BOUND });
  const [first] = copies.sort((a, b) => a.line - b.line || a.column - b.column);
  session.post('Debugger.setBreakpointByUrl', { url, lineNumber: first.line - 1, columnNumber: first.column });
}
session.on('Debugger.paused', ({ params }) => {
  const [{ callFrameId, location }] = params.callFrames;
  const { source: file, line } = originalPositionFor(map, {
    line: location.lineNumber + 1,
    column: location.columnNumber,
  });
  session.post('Debugger.evaluateOnCallFrame', { callFrameId, expression, returnByValue: true }, (_, { result }) => {
    if (file === source) pauses.push({ line, value: result.value });
  });
  session.post(file && file !== source ? 'Debugger.resume' : `Debugger.${goOn}`);
});
await import(url);
console.log(JSON.stringify(pauses));
