/**
 * Tells which earlier accesses are ordered before the running item's. Time goes in epochs: a new one
 * starts with each pass, group and barrier. A kernel without groups counts as one group with no barriers.
 */
export class Clock {
  /** 0 stands for "never". */
  epoch = 0;
  /** The running item's position in the range. */
  item = 0;
  /** Whether an item's work comes in several turns, with other items' between them. */
  interleaved = false;
  #passStart = 0;
  #groupStart = 0;
  /** The epochs since which the group has had no barrier that orders local arrays, and global ones. */
  #localFence = 0;
  #globalFence = 0;

  startPass(): void {
    this.#passStart = this.#groupStart = this.#localFence = this.#globalFence = ++this.epoch;
  }

  startGroup(): void {
    this.interleaved = true;
    this.#groupStart = this.#localFence = this.#globalFence = ++this.epoch;
  }

  barrier(scope: 'local' | 'global'): void {
    this.#localFence = ++this.epoch;
    if (scope === 'global') this.#globalFence = this.epoch;
  }

  /** Whether another item's access in that epoch could, on another back end, happen now. */
  isConcurrent(epoch: number, local: boolean): boolean {
    if (local) return epoch >= this.#localFence;
    return epoch >= this.#globalFence || this.isOtherGroup(epoch);
  }

  isOtherGroup(epoch: number): boolean {
    return epoch >= this.#passStart && epoch < this.#groupStart;
  }

  isBeforeLocalBarrier(epoch: number): boolean {
    return epoch >= this.#groupStart && epoch < this.#localFence;
  }
}
