import { Range } from '../../call/range.js';
import { Kernel } from '../../kernel.js';
import { localArray } from '../../memory/local.js';
import type { NumberArray } from '../../types.js';
import { wordOrWider } from '../arguments.js';
import { before, type ScanForm } from './form.js';

const LANES = 128;
/** Elements for each item. It is odd, so that neighbouring items use different banks of group memory. */
const OWN = 15;
const TILE = LANES * OWN;
/** Items whose totals are added up one by one. */
const CLUSTER = 16;
const CLUSTERS = LANES / CLUSTER;

abstract class TileScanKernel extends Kernel {
  // The operations check their arguments, and these kernels index nothing by data.
  static override options = { unchecked: true };

  protected readonly clusters: NumberArray;

  constructor(
    private readonly x: NumberArray,
    protected readonly totals: NumberArray,
  ) {
    super();
    this.clusters = localArray(wordOrWider(x), CLUSTERS);
  }

  /** Visits the tile so that neighbouring items take neighbouring elements. */
  protected visitTile(length: number, visit: (place: number, i: number) => void): void {
    const start = this.getGroupId() * TILE;
    const lane = this.getLocalId();
    // With no test between them, all of an item's loads are in flight at once.
    if (length - start >= TILE) for (let k = 0; k < OWN; k++) visit(k * LANES + lane, start + k * LANES + lane);
    else for (let place = lane; place < length - start; place += LANES) visit(place, start + place);
  }

  protected read(visit: (place: number, value: number) => void): void {
    this.visitTile(this.x.length, (place, i) => visit(place, this.x[i]));
  }

  protected sumOfClusters(count: number): number {
    let sum = 0;
    for (let cluster = 0; cluster < CLUSTERS; cluster++) if (cluster < count) sum += this.clusters[cluster];
    return sum;
  }
}

class TileTotals extends TileScanKernel {
  private readonly lanes: NumberArray;

  constructor(x: NumberArray, totals: NumberArray) {
    super(x, totals);
    this.lanes = localArray(wordOrWider(x), LANES);
  }

  run(): void {
    const lane = this.getLocalId();
    let own = 0;
    this.read((_, value) => {
      own += value;
    });
    this.lanes[lane] = own;
    this.localBarrier();
    if (lane < CLUSTERS) {
      let sum = 0;
      for (let k = 0; k < CLUSTER; k++) sum += this.lanes[k * CLUSTERS + lane];
      this.clusters[lane] = sum;
    }
    this.localBarrier();
    if (lane === 0) this.totals[this.getGroupId()] = this.sumOfClusters(CLUSTERS);
  }
}

class ScanTiles extends TileScanKernel {
  /** The elements, after one zero. They become the tile's running totals. */
  private readonly tile: NumberArray;

  constructor(
    x: NumberArray,
    totals: NumberArray,
    private readonly out: NumberArray,
    private readonly exclusive: boolean,
  ) {
    super(x, totals);
    this.tile = localArray(wordOrWider(x), 1 + TILE);
  }

  run(): void {
    const { tile } = this;
    const lane = this.getLocalId();
    const first = 1 + lane * OWN;
    const start = before(this.totals, this.getGroupId());
    this.read((place, value) => {
      tile[1 + place] = value;
    });
    this.localBarrier();

    let own = 0;
    for (let k = 0; k < OWN; k++) tile[first + k] = own += tile[first + k];
    this.localBarrier();

    const cluster = Math.floor(lane / CLUSTER);
    let earlier = 0;
    for (let k = 0; k < CLUSTER - 1; k++) if (k < lane % CLUSTER) earlier += tile[(cluster * CLUSTER + k + 1) * OWN];
    if (lane % CLUSTER === CLUSTER - 1) this.clusters[cluster] = earlier + own;
    this.localBarrier();

    earlier += this.sumOfClusters(cluster);
    for (let k = 0; k < OWN; k++) tile[first + k] += earlier;
    this.localBarrier();

    this.visitTile(this.out.length, (place, i) => {
      this.out[i] = start + tile[this.exclusive ? place : place + 1];
    });
  }
}

export const TILE_FORM: ScanForm = {
  part: TILE,
  range: (parts) => Range.create(parts * LANES, LANES),
  Totals: TileTotals,
  Scan: ScanTiles,
};
