// A kernel moves particles in the very buffer that three.js draws from. `npm run playground` serves it as three.html.
import { adopt, Kernel, release, useDevice } from 'runwide';
import * as THREE from 'three/webgpu';

/** Carries each particle along the flow of Aizawa's attractor. */
class Flow extends Kernel {
  static override options = { precision: 'f32' } as const;
  dt = 0.006;

  /** Four floats for each particle, of which the last is padding. */
  constructor(readonly positions: Float32Array) {
    super();
  }

  run() {
    const at = 4 * this.getGlobalId();
    const { positions, dt } = this;
    const [x, y, z] = [positions[at], positions[at + 1], positions[at + 2]];
    positions[at] += dt * ((z - 0.7) * x - 3.5 * y);
    positions[at + 1] += dt * (3.5 * x + (z - 0.7) * y);
    positions[at + 2] +=
      dt * (0.6 + 0.95 * z - (z * z * z) / 3 - (x * x + y * y) * (1 + 0.25 * z) + 0.1 * z * x * x * x);
  }
}

/** What three.js's declarations leave out of its WebGPU back end. */
interface WebGpuBackend {
  device?: GPUDevice;
  createStorageAttribute(attribute: THREE.BufferAttribute): void;
  get(attribute: THREE.BufferAttribute): { buffer: GPUBuffer };
}

export async function createParticles(canvas: HTMLCanvasElement, count = 400_000) {
  const renderer = await new THREE.WebGPURenderer({ canvas }).init();
  const backend = renderer.backend as unknown as WebGpuBackend;
  if (!backend.device) throw new Error('This example needs WebGPU, and three.js has fallen back to WebGL.');
  await useDevice(backend.device);

  const start = new Float32Array(4 * count).map((_, i) => 2 * Math.random() - (i % 4 === 2 ? 0.3 : 1));
  const attribute = new THREE.StorageBufferAttribute(start, 4);
  backend.createStorageAttribute(attribute);
  const flow = new Flow(adopt(backend.get(attribute).buffer, Float32Array));

  const { color, mix, positionGeometry } = THREE.TSL;
  const material = new THREE.PointsNodeMaterial({ transparent: true, opacity: 0.12, depthTest: false });
  material.blending = THREE.AdditiveBlending;
  material.colorNode = mix(color('#22d3ee'), color('#e879f9'), positionGeometry.z.mul(0.5).add(0.2).saturate());
  const points = new THREE.Points(new THREE.BufferGeometry().setAttribute('position', attribute), material);
  // The host's array holds only where the particles started.
  points.frustumCulled = false;
  const scene = new THREE.Scene().add(points);
  scene.background = new THREE.Color('#06070c');
  const camera = new THREE.PerspectiveCamera(40);
  camera.up.set(0, 0, 1);
  camera.position.set(4.6, 0, 2.4);
  camera.lookAt(0, 0, 0.6);

  return {
    positions: flow.positions,

    async frame() {
      const report = await flow.execute(count, { backend: 'gpu' });
      const { clientWidth, clientHeight } = canvas;
      if (canvas.width !== clientWidth || canvas.height !== clientHeight)
        renderer.setSize(clientWidth, clientHeight, false);
      camera.aspect = clientWidth / clientHeight;
      camera.zoom = Math.min(1, camera.aspect);
      camera.updateProjectionMatrix();
      renderer.render(scene, camera);
      return report;
    },

    dispose() {
      release(flow.positions);
      points.geometry.dispose();
      material.dispose();
    },
  };
}
