/** The `js` and `debug` code in a descriptor, and how the runtime calls it. */
export interface JsProgram {
  general: unknown;
}
