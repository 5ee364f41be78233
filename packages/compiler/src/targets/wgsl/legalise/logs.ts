/** Replaces each log by a record in the status. Lines that find no room are only counted. */
import { FAULT_WORDS, HEADER, LOG_WORDS, logRecordWords } from '../../../../../format/src/contracts/status.js';
import { atomic, builtin, convert, declare, op, read, variable, when } from '../../../ir/build.js';
import type { Block } from '../../../ir/nodes.js';
import { rewriteStmts, stmtsIn } from '../../../ir/walk.js';
import type { Context } from './context.js';
import { toWords, uint } from '../../../ir/bits.js';

export function recordLogs(body: Block, context: Context): Block {
  const stride = logRecordWords(stmtsIn(body).filter((stmt) => stmt.kind === 'log'));

  return rewriteStmts(body, (stmt) => {
    if (stmt.kind !== 'log') return stmt;
    const parts = stmt.parts.map((part) => (typeof part === 'string' ? part : { type: part.type }));
    const number = context.logs.push({ level: stmt.level, parts }) - 1;
    const head = [uint(number), builtin('passId'), ...stmt.item!].map((word) => convert(word, 'u32'));
    const values = stmt.parts.flatMap((part) => (typeof part === 'string' ? [] : toWords(part)));
    const [line, start] = [variable('line', 'u32'), variable('lineStart', 'u32')];
    return [
      atomic('add', context.status(uint(HEADER.logs)), [uint(1)], line),
      when(op('lt', read(line), uint(Math.floor(LOG_WORDS / stride))), [
        declare(start, op('add', uint(FAULT_WORDS), op('mul', read(line), uint(stride)))),
        ...context.record(read(start), [...head, ...values]),
      ]),
    ];
  });
}
