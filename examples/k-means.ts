// Sorts points into clusters, and draws them into k-means.png. The kernels are in scenes/.
import draw from './scenes/k-means.js';
import { writePicture } from './support/pictures.js';
import { assertClose, count, show, small } from './support/show.js';

const [side, size, clusters] = small ? [48, 2000, 5] : [1024, 1_000_000, 14];
const { points, centres, labels, sums, reports, ...picture } = await draw(side, size, clusters);

const members = new Array<number>(clusters).fill(0);
labels.forEach((label, i) => {
  const distance = (k: number) => (points[2 * i] - centres[2 * k]) ** 2 + (points[2 * i + 1] - centres[2 * k + 1]) ** 2;
  const least = members.reduce((best, _, k) => Math.min(best, distance(k)), Infinity);
  assertClose(distance(label), least, 1e-6, `the distance of point ${i} from its centre`);
  members[label]++;
});
members.forEach((want, k) => assertClose(sums[3 * k + 2], want, 0, `the size of cluster ${k}`));

show(`k-means, ${count(size)} points in ${clusters} clusters`, reports);
writePicture('k-means.png', picture);
