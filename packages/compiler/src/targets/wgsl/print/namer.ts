/** Gives each variable, array and function a WGSL name that is as close to the source's as it can be. */

/** WGSL's keywords and reserved words, and the types, built-in functions and helpers that emitted code relies on. */
const TAKEN = `alias break case const const_assert continue continuing default diagnostic discard else enable false fn for
if let loop override requires return struct switch true var while NULL Self abstract active alignas alignof as asm
asm_fragment async attribute auto await become binding_array cast catch class co_await co_return co_yield coherent
column_major common compile compile_fragment concept const_cast consteval constexpr constinit crate debugger decltype
delete demote demote_to_helper do dynamic_cast enum explicit export extends extern external fallthrough filter final
finally friend from fxgroup get goto groupshared highp impl implements import inline instanceof interface layout lowp
macro macro_rules match mediump meta mod module move mut mutable namespace new nil noexcept noinline nointerpolation
non_coherent noncoherent noperspective null nullptr of operator package packoffset partition pass patch pixelfragment
precise precision premerge priv protected pub public readonly ref regardless register reinterpret_cast require resource
restrict self set shared sizeof smooth snorm static static_assert static_cast std subroutine super target template this
thread_local throw trait try type typedef typeid typename typeof union unless unorm unsafe unsized use using varying
virtual volatile wgsl where with writeonly yield array atomic bool f32 i32 u32 vec2u vec3u vec4 read read_write storage
uniform workgroup immediate abs bitcast ceil cos countLeadingZeros countOneBits exp2 floor fma inverseSqrt log2 max min
round select sin sqrt trunc storageBarrier workgroupBarrier workgroupUniformLoad main params Params from_bits opaque
group_or group_bits group_tally thread_index group_id group_count subgroup_lane`;

export class Namer {
  readonly #names = new Map<object, string>();
  readonly #taken: Set<string>;
  readonly #counts = new Map<string, number>();

  /** A function's names must avoid those of its module, so the module's are all given first. */
  constructor(private readonly module?: Namer) {
    this.#taken = new Set(module ? module.#taken : TAKEN.split(/\s/));
  }

  name(thing: { readonly name: string }): string {
    let name = (this.module && this.module.#names.get(thing)) ?? this.#names.get(thing);
    if (!name) this.#names.set(thing, (name = this.fresh(thing.name)));
    return name;
  }

  fresh(hint: string): string {
    const stem =
      hint
        .normalize('NFKD')
        .replace(/\p{M}/gu, '')
        .replace(/\W+/g, '_')
        .replace(/^[\d_]+|_+$/g, '')
        .replace(/^(atomic|subgroup)(?=[A-Z])/, '$1_') || 't';
    let name = stem;
    let count = this.#counts.get(stem) ?? 0;
    while (this.#taken.has(name)) name = `${stem}_${++count}`;
    this.#counts.set(stem, count);
    this.#taken.add(name);
    return name;
  }
}
