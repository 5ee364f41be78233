/** Shows pixels that lie in a buffer on a WebGPU canvas. */
import type { DevicePlace } from '../engines/gpu/interop.js';
import type { Size } from './pixels.js';
import { bindGroup, checkFitsTexture, perDevice } from './webgpu.js';

const SHADER = /* wgsl */ `
struct Source { offset: u32, width: u32 }
@group(0) @binding(0) var<uniform> place: Source;
@group(0) @binding(1) var<storage> pixels: array<u32>;

// One triangle that covers the canvas.
@vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
}

@fragment fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f {
  let index = place.offset / 4 + u32(at.y) * place.width + u32(at.x);
  // A view may start inside a word.
  let shift = place.offset % 4 * 8;
  var word = pixels[index];
  if (shift != 0) { word = (word >> shift) | (pixels[index + 1] << (32 - shift)); }
  let colour = unpack4x8unorm(word);
  return vec4(colour.rgb * colour.a, colour.a);
}`;

const pipelineOf = perDevice((device) => {
  const module = device.createShaderModule({ code: SHADER });
  const targets = [{ format: navigator.gpu.getPreferredCanvasFormat() }];
  return device.createRenderPipeline({ layout: 'auto', vertex: { module }, fragment: { module, targets } });
});

const configured = new WeakMap<GPUCanvasContext, GPUDevice>();

/** The canvas must have the pixels' size. */
export function present(context: GPUCanvasContext, { gpu: { device }, buffer, offset }: DevicePlace, size: Size): void {
  checkFitsTexture(device, size);
  if (configured.get(context) !== device) {
    context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat(), alphaMode: 'premultiplied' });
    configured.set(context, device);
  }
  const pipeline = pipelineOf(device);
  const encoder = device.createCommandEncoder();
  const view = context.getCurrentTexture().createView();
  const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }] });
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, bindGroup(device, pipeline, [offset, size.width], { buffer }));
  pass.draw(3);
  pass.end();
  device.queue.submit([encoder.finish()]);
}
