/** The rest of this folder needs the compiler, and loads when a call first needs it. */

type Sharing = typeof import('./index.js');

let sharing: Sharing | undefined;

export function loadedSharing(): Sharing | undefined {
  return sharing;
}

export async function loadSharing(): Promise<Sharing> {
  return (sharing ??= await import('./index.js'));
}
