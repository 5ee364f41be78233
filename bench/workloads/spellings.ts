/** One matrix product, with its loop written in many ways. */
import { MatrixProduct } from './matrix-product.js';

class Below extends MatrixProduct {
  protected override compute(row: number, column: number) {
    const { a, b, c, n } = this;
    let sum = 0;
    for (let k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
  }
}

class AtMost extends MatrixProduct {
  protected override compute(row: number, column: number) {
    const { a, b, c, n } = this;
    let sum = 0;
    for (let k = 0; k <= n - 1; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
  }
}

class FromOne extends MatrixProduct {
  protected override compute(row: number, column: number) {
    const { a, b, c, n } = this;
    let sum = 0;
    for (let k = 1; k <= n; ++k) sum += a[row * n + k - 1] * b[(k - 1) * n + column];
    c[row * n + column] = sum;
  }
}

class Unequal extends MatrixProduct {
  protected override compute(row: number, column: number) {
    const { a, b, c, n } = this;
    let sum = 0;
    for (let k = 0; k !== n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
  }
}

class Downwards extends MatrixProduct {
  protected override compute(row: number, column: number) {
    const { a, b, c, n } = this;
    let sum = 0;
    for (let k = n - 1; k >= 0; k--) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
  }
}

class Decrementing extends MatrixProduct {
  protected override compute(row: number, column: number) {
    const { a, b, c, n } = this;
    let sum = 0;
    for (let k = n; k--;) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
  }
}

class While extends MatrixProduct {
  protected override compute(row: number, column: number) {
    const { a, b, c, n } = this;
    let sum = 0;
    let k = 0;
    while (k < n) sum += a[row * n + k] * b[k++ * n + column];
    c[row * n + column] = sum;
  }
}

class DoWhile extends MatrixProduct {
  protected override compute(row: number, column: number) {
    const { a, b, c, n } = this;
    let sum = 0;
    let k = 0;
    do sum += a[row * n + k] * b[k * n + column];
    while (++k < n);
    c[row * n + column] = sum;
  }
}

class Endless extends MatrixProduct {
  protected override compute(row: number, column: number) {
    const { a, b, c, n } = this;
    let sum = 0;
    for (let k = 0; ; k++) {
      if (k === n) break;
      sum += a[row * n + k] * b[k * n + column];
    }
    c[row * n + column] = sum;
  }
}

class ForOf extends MatrixProduct {
  protected override compute(row: number, column: number) {
    const { a, b, c, n } = this;
    let sum = 0;
    let at = column;
    for (const x of a.subarray(row * n, row * n + n)) {
      sum += x * b[at];
      at += n;
    }
    c[row * n + column] = sum;
  }
}

class ForEach extends MatrixProduct {
  protected override compute(row: number, column: number) {
    const { a, b, c, n } = this;
    let sum = 0;
    a.subarray(row * n, (row + 1) * n).forEach((x, k) => {
      sum += x * b[k * n + column];
    });
    c[row * n + column] = sum;
  }
}

class Reduce extends MatrixProduct {
  protected override compute(row: number, column: number) {
    const { a, b, c, n } = this;
    const sum = a.subarray(row * n, (row + 1) * n).reduce((total, x, k) => total + x * b[k * n + column], 0);
    c[row * n + column] = sum;
  }
}

class IndexedView extends MatrixProduct {
  protected override compute(row: number, column: number) {
    const { a, b, c, n } = this;
    const own = a.subarray(row * n, (row + 1) * n);
    let sum = 0;
    for (let k = 0; k < own.length; k++) sum += own[k] * b[k * n + column];
    c[row * n + column] = sum;
  }
}

class AlongRow extends MatrixProduct {
  protected override compute(row: number, column: number) {
    const { a, b, c, n } = this;
    let sum = 0;
    for (let p = row * n, q = column, end = p + n; p < end; p++, q += n) sum += a[p] * b[q];
    c[row * n + column] = sum;
  }
}

class DownColumn extends MatrixProduct {
  protected override compute(row: number, column: number) {
    const { a, b, c, n } = this;
    let sum = 0;
    for (let p = row * n, q = column; q < b.length; q += n) sum += a[p++] * b[q];
    c[row * n + column] = sum;
  }
}

class InPlace extends MatrixProduct {
  protected override compute(row: number, column: number) {
    const { a, b, c, n } = this;
    c[row * n + column] = 0;
    for (let k = 0; k < n; k++) c[row * n + column] += a[row * n + k] * b[k * n + column];
  }
}

export const spellings: Readonly<Record<string, typeof MatrixProduct>> = {
  'k < n': Below,
  'k <= n - 1': AtMost,
  'from 1 to n': FromOne,
  'k !== n': Unequal,
  'counting down': Downwards,
  'k--': Decrementing,
  while: While,
  'do…while': DoWhile,
  break: Endless,
  'for…of over a subarray': ForOf,
  forEach: ForEach,
  reduce: Reduce,
  'indexing a subarray': IndexedView,
  'walking a row': AlongRow,
  'walking a column': DownColumn,
  'c[i] +=': InPlace,
};
