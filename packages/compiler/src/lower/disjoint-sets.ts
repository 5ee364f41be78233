/** Union–find. */
export class DisjointSets<T> {
  private readonly parents = new Map<T, T>();

  find(member: T): T {
    let root = member;
    for (let next = this.parents.get(root); next !== undefined; next = this.parents.get(root)) root = next;
    for (let each = member; each !== root;) {
      const next = this.parents.get(each)!;
      this.parents.set(each, root);
      each = next;
    }
    return root;
  }

  join(a: T, b: T): void {
    const [first, second] = [this.find(a), this.find(b)];
    if (first !== second) this.parents.set(second, first);
  }
}
