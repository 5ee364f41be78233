/** The page of the three.js example. `?count=1000` sets the number of particles. */
import { createParticles } from '../../examples/three/particles.js';

const status = document.getElementById('status')!;
const count = Number(new URLSearchParams(location.search).get('count')) || 400_000;

try {
  const particles = await createParticles(document.querySelector('canvas')!, count);
  for (let copied = 0; ;) {
    await new Promise(requestAnimationFrame);
    const { profile } = await particles.frame();
    copied += profile.reduce((sum, { bytes = 0 }) => sum + bytes, 0);
    status.textContent = `A kernel moves ${count.toLocaleString('en-US')} particles in the buffer that three.js draws. Bytes copied: ${copied}.`;
  }
} catch (error) {
  status.textContent = (error as Error).message;
}
