// The scene's own lights, topped up so that there is always something to see.
import {
  AmbientLight,
  type Box3,
  Color,
  DirectionalLight,
  Group,
  HemisphereLight,
  PointLight,
  Sphere,
  SpotLight,
  Vector3,
} from "three";
import type { Placement } from "../scene/layout";
import { clamp, type Fields, fields, number, packedColor } from "../scene/values";

/** Each light costs every pixel, and shaders have room for only so many. */
const MOST_LIGHTS = 16;
const KEY_DIRECTION = new Vector3(0.35, -0.8, -0.55).normalize();

/** The direction in which a light shines. */
export function aimOf({ traits, matrix }: Placement): Vector3 {
  const { targetX, targetY, targetZ } = fields(traits.Light);
  const target = new Vector3(number(targetX, 0), number(targetY, 0), number(targetZ, 0));
  if (target.lengthSq() === 0) return target.set(0, 0, -1).transformDirection(matrix);
  return target.sub(new Vector3().setFromMatrixPosition(matrix)).normalize();
}

export class Lights {
  readonly group = new Group();
  /** The one light that casts shadows: the first directional one, or else the stand-in for it. */
  private readonly sun = new DirectionalLight();
  private readonly fill = new DirectionalLight(0xdfe8ff);
  private readonly sky = new HemisphereLight(0xffffff, 0x6f6a66);
  private readonly ambient = new AmbientLight();

  constructor() {
    this.fill.position.set(1, 0.35, 0.1);
    this.sun.shadow.mapSize.set(2048, 2048);
    this.sun.shadow.radius = 2.5;
    this.sun.shadow.intensity = 0.8;
  }

  update(placements: Placement[], bounds: Box3, shadows: boolean): void {
    this.group.clear().add(this.sun, this.sun.target, this.fill, this.sky, this.ambient);
    this.ambient.color.set(0);
    let sunAim: Vector3 | undefined;
    let added = 0;
    for (const placed of placements) {
      const light = fields(placed.traits.Light);
      const color = new Color(packedColor(light.color));
      const intensity = clamp(number(light.intensity, 1), 0, 1e6);
      if (light.lightType === "ambient") {
        this.ambient.color.add(color.multiplyScalar(intensity));
      } else if (!sunAim && light.lightType !== "point" && light.lightType !== "spot") {
        sunAim = aimOf(placed);
        this.sun.color.copy(color);
        this.sun.intensity = intensity;
      } else if (added++ < MOST_LIGHTS) {
        this.addLight(placed, light, color, intensity);
      }
    }
    const topUp = sunAim ? 0.55 : placements.length > 0 ? 0.75 : 1;
    this.sky.intensity = 1.35 * topUp;
    this.fill.intensity = 0.6 * topUp;
    if (!sunAim) {
      this.sun.color.set(0xfff6ea);
      this.sun.intensity = 1.9 * topUp;
    }
    this.sun.castShadow = shadows;
    this.aimSun(sunAim ?? KEY_DIRECTION, bounds);
  }

  private addLight(placed: Placement, values: Fields, color: Color, intensity: number): void {
    const distance = Math.max(number(values.distance, 0), 0);
    const angle = clamp(number(values.angle, 0.5), 0.01, Math.PI / 2);
    const penumbra = clamp(number(values.penumbra, 0), 0, 1);
    const light =
      values.lightType === "point"
        ? new PointLight(color, intensity, distance)
        : values.lightType === "spot"
          ? new SpotLight(color, intensity, distance, angle, penumbra)
          : new DirectionalLight(color, intensity);
    light.position.setFromMatrixPosition(placed.matrix);
    this.group.add(light);
    if ("target" in light) {
      light.target.position.addVectors(light.position, aimOf(placed));
      this.group.add(light.target);
    }
  }

  private aimSun(aim: Vector3, bounds: Box3): void {
    const sphere = bounds.getBoundingSphere(new Sphere());
    const radius = Math.max(sphere.radius, 0.5);
    this.sun.target.position.copy(sphere.center);
    this.sun.position.copy(sphere.center).addScaledVector(aim, -2 * radius);
    const { camera } = this.sun.shadow;
    camera.left = camera.bottom = -radius;
    camera.right = camera.top = camera.near = radius;
    camera.far = 8 * radius;
    camera.updateProjectionMatrix();
    this.sun.shadow.normalBias = radius / 300;
  }
}
