// Skips a step of the build whose inputs have not changed.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

function filesAt(path) {
  return statSync(path).isDirectory() ? readdirSync(path).flatMap((name) => filesAt(join(path, name))) : [path];
}

/** `inputs` are files and folders. The stamp lies in `output`, so whatever clears that folder clears it too. */
export async function unlessCurrent({ output, inputs, settings = '' }, step) {
  const hash = createHash('sha256').update(settings);
  for (const path of inputs.flatMap(filesAt)) hash.update(path).update(readFileSync(path));
  const [stamp, digest] = [join(output, '.stamp'), hash.digest('hex')];
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return;
  await step();
  writeFileSync(stamp, digest);
}
