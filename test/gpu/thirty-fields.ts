import { Kernel, type NumberArray } from 'runwide';

/** Far more arrays, of five types, than a kernel can bind. */
export class ThirtyFields extends Kernel {
  a0 = this.make(Int32Array, 0);
  a1 = this.make(Float32Array, 1);
  a2 = this.make(Uint8Array, 2);
  a3 = this.make(Int16Array, 3);
  a4 = this.make(Float64Array, 4);
  a5 = this.make(Int32Array, 5);
  a6 = this.make(Float32Array, 6);
  a7 = this.make(Uint8Array, 7);
  a8 = this.make(Int16Array, 8);
  a9 = this.make(Float64Array, 9);
  a10 = this.make(Int32Array, 10);
  a11 = this.make(Float32Array, 11);
  a12 = this.make(Uint8Array, 12);
  a13 = this.make(Int16Array, 13);
  a14 = this.make(Float64Array, 14);
  a15 = this.make(Int32Array, 15);
  a16 = this.make(Float32Array, 16);
  a17 = this.make(Uint8Array, 17);
  a18 = this.make(Int16Array, 18);
  a19 = this.make(Float64Array, 19);
  a20 = this.make(Int32Array, 20);
  a21 = this.make(Float32Array, 21);
  a22 = this.make(Uint8Array, 22);
  a23 = this.make(Int16Array, 23);
  a24 = this.make(Float64Array, 24);
  a25 = this.make(Int32Array, 25);
  a26 = this.make(Float32Array, 26);
  a27 = this.make(Uint8Array, 27);
  a28 = this.make(Int16Array, 28);
  a29 = this.make(Float64Array, 29);

  make<T extends NumberArray>(Type: new (length: number) => T, salt: number): T {
    const array = new Type(salt % 2 === 0 ? 7 + salt : 5000 + salt);
    for (let i = 0; i < array.length; i++) array[i] = (i + salt) % 50;
    return array;
  }

  run() {
    const i = this.getGlobalId();
    this.a2[i] = this.a1[i] + this.a0[i];
    this.a5[i] = this.a4[i] + this.a3[i];
    this.a8[i] = this.a7[i] + this.a6[i];
    this.a11[i] = this.a10[i] + this.a9[i];
    this.a14[i] = this.a13[i] + this.a12[i];
    this.a17[i] = this.a16[i] + this.a15[i];
    this.a20[i] = this.a19[i] + this.a18[i];
    this.a23[i] = this.a22[i] + this.a21[i];
    this.a26[i] = this.a25[i] + this.a24[i];
    this.a29[i] = this.a28[i] + this.a27[i];
  }
}
