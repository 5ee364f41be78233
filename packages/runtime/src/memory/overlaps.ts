/** Things whose views overlap, directly or through others, and the bytes of their buffer that they cover. */
export interface Overlap<Member> {
  /** By offset. */
  readonly members: Member[];
  readonly start: number;
  end: number;
}

/** Puts each member in one group. The groups come by offset. */
export function overlapsOf<Member>(
  members: readonly Member[],
  viewOf: (member: Member) => ArrayBufferView,
): Overlap<Member>[] {
  const groups: Overlap<Member>[] = [];
  const latest = new Map<ArrayBufferLike, Overlap<Member>>();
  for (const member of members.toSorted((a, b) => viewOf(a).byteOffset - viewOf(b).byteOffset)) {
    const { buffer, byteOffset, byteLength } = viewOf(member);
    let group = latest.get(buffer);
    if (!group || group.end <= byteOffset) {
      groups.push((group = { members: [], start: byteOffset, end: byteOffset }));
      latest.set(buffer, group);
    }
    group.members.push(member);
    group.end = Math.max(group.end, byteOffset + byteLength);
  }
  return groups;
}
