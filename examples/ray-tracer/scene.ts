// A Whitted ray tracer with ordinary classes, recursion and gl-matrix. It knows nothing of runwide.
import { vec3 } from 'gl-matrix';

export class Ray {
  constructor(
    readonly origin: vec3,
    readonly direction: vec3,
  ) {}

  at(distance: number): vec3 {
    return vec3.scaleAndAdd(vec3.create(), this.origin, this.direction, distance);
  }
}

export abstract class Shape {
  constructor(
    readonly colour: vec3,
    readonly mirror: number,
  ) {}

  /** How far along the ray it lies. `Infinity` is a miss. */
  abstract distance(ray: Ray): number;
  abstract normalAt(point: vec3): vec3;

  shadeAt(_point: vec3): number {
    return 1;
  }
}

/** Keeps a ray from hitting the surface that it leaves. */
const NEAR = 1e-2;

export class Sphere extends Shape {
  constructor(
    readonly centre: vec3,
    readonly radius: number,
    colour: vec3,
    mirror: number,
  ) {
    super(colour, mirror);
    if (radius <= 0) throw new RangeError(`A sphere cannot have a radius of ${radius}.`);
  }

  distance({ origin, direction }: Ray): number {
    const toCentre = vec3.subtract(vec3.create(), this.centre, origin);
    const along = vec3.dot(toCentre, direction);
    const inside = this.radius ** 2 - vec3.squaredLength(toCentre) + along ** 2;
    const distance = along - Math.sqrt(inside);
    return distance > NEAR ? distance : Infinity;
  }

  normalAt(point: vec3): vec3 {
    const normal = vec3.subtract(vec3.create(), point, this.centre);
    return vec3.normalize(normal, normal);
  }
}

export class Floor extends Shape {
  distance({ origin, direction }: Ray): number {
    const distance = -origin[1] / direction[1];
    return distance > NEAR && distance < 30 ? distance : Infinity;
  }

  normalAt(): vec3 {
    return vec3.fromValues(0, 1, 0);
  }

  override shadeAt(point: vec3): number {
    return (Math.floor(point[0]) + Math.floor(point[2])) & 1 ? 1 : 0.3;
  }
}

export class Scene {
  readonly eye = vec3.fromValues(0.3, 1.6, 5);
  readonly sun = vec3.normalize(vec3.create(), [0.6, 1, 0.5]);

  constructor(readonly shapes: readonly Shape[]) {}

  trace(ray: Ray, bounces: number): vec3 {
    let [nearest, least]: [Shape | undefined, number] = [undefined, Infinity];
    for (const shape of this.shapes) {
      const distance = shape.distance(ray);
      if (distance < least) [nearest, least] = [shape, distance];
    }
    if (!nearest) return vec3.lerp(vec3.create(), [0.9, 0.9, 1], [0.3, 0.5, 0.9], Math.abs(ray.direction[1]));

    const point = ray.at(least);
    const normal = nearest.normalAt(point);
    const isLit = this.shapes.every((shape) => shape.distance(new Ray(point, this.sun)) === Infinity);
    const light = 0.15 + (isLit ? Math.max(0, vec3.dot(normal, this.sun)) : 0);
    const colour = vec3.scale(vec3.create(), nearest.colour, light * nearest.shadeAt(point));
    if (bounces === 0 || nearest.mirror === 0) return colour;

    const reflected = vec3.scaleAndAdd(vec3.create(), ray.direction, normal, -2 * vec3.dot(ray.direction, normal));
    return vec3.lerp(colour, colour, this.trace(new Ray(point, reflected), bounces - 1), nearest.mirror);
  }

  /** Writes one pixel of a square picture. */
  paint(pixels: Uint8ClampedArray, side: number, x: number, y: number): void {
    const direction = vec3.fromValues((x + 0.5) / side - 0.5, 0.35 - (y + 0.5) / side, -1);
    const [red, green, blue] = this.trace(new Ray(this.eye, vec3.normalize(direction, direction)), 4);
    pixels.set([255 * Math.sqrt(red), 255 * Math.sqrt(green), 255 * Math.sqrt(blue), 255], 4 * (y * side + x));
  }
}

export const threeSpheres = new Scene([
  new Floor(vec3.fromValues(0.9, 0.9, 0.9), 0.2),
  new Sphere(vec3.fromValues(0, 1, -0.5), 1, vec3.fromValues(0.9, 0.9, 0.9), 0.8),
  new Sphere(vec3.fromValues(-1.3, 0.5, 1), 0.5, vec3.fromValues(0.9, 0.2, 0.1), 0.15),
  new Sphere(vec3.fromValues(1.4, 0.6, 0.8), 0.6, vec3.fromValues(0.1, 0.4, 0.9), 0),
]);
