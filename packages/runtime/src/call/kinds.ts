import type { InputKind, InputUse } from '../../../format/src/descriptor.js';
import { defeatsFloat32, isBeyondFloat32 } from '../../../format/src/float32.js';
import type { Annotation } from '../../../format/src/tree/nodes.js';

export function kindOfNumber(value: number, { isFactor, role }: InputUse): InputKind {
  if (defeatsFloat32(value, role)) return 'f64';
  if ((value | 0) === value) return 'i32';
  return Number.isSafeInteger(value) ? 'i64' : isBeyondFloat32(value, isFactor) ? 'f64' : 'f32';
}

export function fitsAnnotation(value: number, annotation: Annotation): boolean {
  if (annotation === 'i32') return (value | 0) === value;
  if (annotation === 'u32') return value >>> 0 === value;
  return annotation !== 'i64' || Number.isSafeInteger(value);
}
