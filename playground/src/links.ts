/** A link carries its code after the `#`, so that no server ever sees it. */
const PREFIX = '#code=';
/** A short link could otherwise unpack to gigabytes. */
const MOST_CHARACTERS = 2 ** 20;

export function carriesCode(hash: string): boolean {
  return hash.startsWith(PREFIX);
}

export async function hashFor(source: string): Promise<string> {
  const packed = new Blob([source]).stream().pipeThrough(new CompressionStream('deflate'));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
  return PREFIX + base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

/** Rejects if the link is cut short or otherwise damaged, which the format's checksum shows. */
export async function codeIn(hash: string): Promise<string> {
  const binary = atob(hash.slice(PREFIX.length).replaceAll('-', '+').replaceAll('_', '/'));
  const packed = new Blob([Uint8Array.from(binary, (letter) => letter.charCodeAt(0))]).stream();
  const reader = packed
    .pipeThrough(new DecompressionStream('deflate'))
    .pipeThrough(new TextDecoderStream())
    .getReader();
  let code = '';
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    code += part.value;
    if (code.length > MOST_CHARACTERS) throw new RangeError('The code is too long.');
  }
  return code;
}
