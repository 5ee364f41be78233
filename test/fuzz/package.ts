/** A published package for the random programs: a UMD file and its declarations, written as older libraries are. */
import { compileFunction } from 'node:vm';

const CODE = `(function (root, factory) {
  typeof exports === 'object' ? factory(exports) : factory((root.bits = {}));
})(this, function (exports) {
  var TABLE = [3, 1, 4, 1, 5, 9, 2, 6];
  function mix(a, b) {
    if (b === undefined) b = 7;
    for (var k = 0; k < arguments.length; k++) a = (Math.imul(a, TABLE[(b + k) & 7]) + b) | 0;
    return a;
  }
  class Spot {
    constructor(x = 0, y = 0) { this._x = x; this.y = y; }
    get x() { return this._x; }
    copy(other) { this._x = other.x; this.y = other.y; return this; }
    clone() { return new this.constructor(this._x, this.y); }
    add(other) { if (other.isSpot) { this._x = (this._x + other._x) | 0; this.y = this.y ^ other.y; } return this; }
    bounce(other) { return mix(work.copy(other).add(this).x, work.y); }
  }
  Spot.prototype.isSpot = true;
  const work = new Spot();
  exports.mix = mix;
  exports.Spot = Spot;
  exports.scale = (function custom(k) {
    function scale(x) { return Math.imul(x, k); }
    scale.by = custom;
    return scale;
  })(3);
});`;

const TYPES = `export function mix(a: number, b?: number): number;
export class Spot {
  constructor(x?: number, y?: number);
  get x(): number;
  y: number;
  clone(): Spot;
  add(other: Spot): this;
  bounce(other: Spot): number;
}
interface Scale { (x: number): number; by(k: number): Scale }
export const scale: Scale;`;

export const PACKAGE_FILES: Record<string, string> = {
  'node_modules/bits/package.json': '{ "main": "index.js", "types": "index.d.ts" }',
  'node_modules/bits/index.js': CODE,
  'node_modules/bits/index.d.ts': TYPES,
};

export const bits = {};
compileFunction(CODE, ['exports'])(bits);
