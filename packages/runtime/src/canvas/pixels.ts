/** As an `ImageData`: red, green, blue and alpha, row by row, and not premultiplied. */
export interface Pixels {
  data: Uint8ClampedArray;
  width: number;
  height: number;
}
