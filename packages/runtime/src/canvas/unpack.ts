/** Copies a picture into a buffer as four bytes a pixel, on the GPU. A plain copy would pad each row to 256 bytes. */
import type { Gpu } from '../engines/gpu/device/device.js';
import { bindGroup, checked, checkFitsTexture, perDevice, TEXTURE } from './webgpu.js';

const TILE = 8;

const SHADER = /* wgsl */ `
struct Target { first: u32, is_srgb: u32 }
@group(0) @binding(0) var<uniform> place: Target;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var<storage, read_write> pixels: array<u32>;

@compute @workgroup_size(${TILE}, ${TILE})
fn main(@builtin(global_invocation_id) id: vec3u) {
  let size = textureDimensions(picture);
  if (any(id.xy >= size)) { return; }
  let colour = textureLoad(picture, id.xy, 0);
  var rgb = colour.rgb;
  // Loading has made an sRGB texture's bytes linear.
  if (place.is_srgb == 1) { rgb = select(1.055 * pow(rgb, vec3(1 / 2.4)) - 0.055, 12.92 * rgb, rgb <= vec3(0.0031308)); }
  pixels[place.first + id.y * size.x + id.x] = pack4x8unorm(vec4(rgb, colour.a));
}`;

const pipelineOf = perDevice((device) =>
  device.createComputePipeline({ layout: 'auto', compute: { module: device.createShaderModule({ code: SHADER }) } }),
);

export function unpackTexture(device: GPUDevice, source: GPUTexture, buffer: GPUBuffer, offset: number): void {
  const { width, height, format } = source;
  const encoder = device.createCommandEncoder();
  let texture = source;
  if (!(source.usage & TEXTURE.binding)) {
    texture = device.createTexture({ size: [width, height], format, usage: TEXTURE.binding | TEXTURE.copyTarget });
    encoder.copyTextureToTexture({ texture: source }, { texture }, [width, height]);
  }
  const pipeline = pipelineOf(device);
  const view = texture.createView({ dimension: '2d', arrayLayerCount: 1 });
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, bindGroup(device, pipeline, [offset / 4, Number(format.endsWith('-srgb'))], view, { buffer }));
  pass.dispatchWorkgroups(Math.ceil(width / TILE), Math.ceil(height / TILE));
  pass.end();
  device.queue.submit([encoder.finish()]);
  if (texture !== source) texture.destroy();
}

export function unpackBitmap(gpu: Gpu, source: ImageBitmap, buffer: GPUBuffer, offset: number): Promise<void> {
  const { device } = gpu;
  const size = [source.width, source.height];
  return checked(gpu, () => {
    checkFitsTexture(device, source);
    const usage = TEXTURE.binding | TEXTURE.copyTarget | TEXTURE.attachment;
    const texture = device.createTexture({ size, format: 'rgba8unorm', usage });
    device.queue.copyExternalImageToTexture({ source }, { texture }, size);
    unpackTexture(device, texture, buffer, offset);
    texture.destroy();
  });
}
