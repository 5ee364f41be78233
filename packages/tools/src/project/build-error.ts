/** Something in the project stops the build. A stack would show only this package. */
export class BuildError extends Error {
  override stack = `Error: ${this.message}`;
}
