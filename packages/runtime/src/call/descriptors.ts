import {
  DESCRIPTOR_KEY,
  DESCRIPTOR_VERSION,
  type ConvertedDescriptor,
  type Descriptor,
  type OpenDescriptor,
  type UnconvertedDescriptor,
} from '../../../format/src/descriptor.js';
import { migrate } from '../../../format/src/migrate.js';
import { describe } from '../describe.js';
import { KernelError } from '../errors.js';

/** A converted class. Evaluations of one class expression share `descriptor`, and so all caches, but not `read`. */
export interface Compiled {
  readonly descriptor: ConvertedDescriptor;
  readonly read: ConvertedDescriptor['read'];
  readonly changed?: ConvertedDescriptor['changed'];
}

export type Definition = Compiled | UnconvertedDescriptor | OpenDescriptor;

const definitions = new WeakMap<object, Definition>();
const byProgram = new WeakMap<object, ConvertedDescriptor>();
/** Settles once the program has been told that it lacks the plugin. */
export let pluginWarning: Promise<void> | undefined;

function withoutPlugin(name: string): UnconvertedDescriptor {
  const fact = `runwide: ${name} was built without the runwide plugin, so it runs as plain JavaScript on one core.`;
  pluginWarning ??= import('../platform/host.js').then(
    ({ howToCompile }) => console.warn(`${fact} ${howToCompile()}`),
    () => console.warn(fact),
  );
  return { version: DESCRIPTOR_VERSION, name, refusal: 'It was built without the runwide plugin.', needsGroups: false };
}

function readNothing(): unknown[] {
  return [];
}

function share(own: ConvertedDescriptor): Compiled {
  // The shared one must not keep the first evaluation's captured variables alive.
  const descriptor = byProgram.get(own.js) ?? { ...migrate(own), read: readNothing, changed: undefined };
  byProgram.set(own.js, descriptor);
  return { descriptor, read: own.read, changed: own.changed };
}

function open(type: { name: string; [DESCRIPTOR_KEY]?: () => Descriptor | undefined }): Definition {
  const name = type.name || 'An anonymous kernel';
  const descriptor = Object.hasOwn(type, DESCRIPTOR_KEY) ? type[DESCRIPTOR_KEY]?.() : undefined;
  if (descriptor === undefined) return withoutPlugin(name);
  if (descriptor && descriptor.version > DESCRIPTOR_VERSION) {
    throw new KernelError(
      'bad-descriptor',
      `${descriptor.name ?? name} comes from a newer compiler: its descriptor has version ${descriptor.version}, ` +
        `and this runtime opens up to version ${DESCRIPTOR_VERSION}. Update runwide.`,
    );
  }
  if (descriptor && descriptor.version >= 1) {
    if ('refusal' in descriptor || 'link' in descriptor) return descriptor;
    if (descriptor.js && descriptor.summary && descriptor.inputs) return share(descriptor);
  }
  throw new KernelError(
    'bad-descriptor',
    `${name} has ${describe(descriptor)} where its descriptor belongs. Rebuild it.`,
  );
}

/** What the build embedded in a kernel's class. Throws `bad-descriptor`. */
export function definitionOf(kernel: object): Definition {
  const type = kernel.constructor;
  let definition = definitions.get(type);
  if (!definition) definitions.set(type, (definition = open(type)));
  return definition;
}
