// The scene's own lights and surroundings, topped up for editing so that there is always something to see.
import {
  AmbientLight,
  type Box3,
  Color,
  DataTexture,
  DirectionalLight,
  EquirectangularReflectionMapping,
  Euler,
  FloatType,
  HemisphereLight,
  LinearFilter,
  type Object3D,
  PointLight,
  RGBAFormat,
  type Scene,
  Sphere,
  SpotLight,
  SRGBColorSpace,
  type Texture,
  Vector3,
} from "three";
import type { Placement } from "../scene/layout";
import { clamp, type Fields, fields, number, packedColor } from "../scene/values";

/** Each light costs every pixel, and shaders have room for only so many lights and shadow maps. */
const MOST_LIGHTS = 16;
const MOST_SPOT_SHADOWS = 5;
const DARK = `Dark here: only the nearest ${MOST_LIGHTS} lamps shine.`;
const SHADOWLESS = `No shadow here: only the sun and the nearest ${MOST_SPOT_SHADOWS} spots cast one.`;
const KEY_DIRECTION = new Vector3(0.35, -0.8, -0.55).normalize();
const NO_SUN: unknown[] = ["ambient", "point", "spot"];
const STUDIO = studio();

type Lamp = PointLight | SpotLight | DirectionalLight;

export interface Lit {
  lights: Set<Placement>;
  environments: Map<Placement, Texture>;
  bounds: Box3;
  detailed: boolean;
}

export interface Lighting {
  /** Only the scene's own light, as in the game, unless it has none. */
  own: boolean;
  shadows: boolean;
  /** The most that fog may hide, from 0 to 1. By default all with `own`, and otherwise a part. */
  fog?: number;
  /** Where there are too many lamps, those nearest to this point win; without it, the first. */
  around?: Vector3;
}

/**
 * The direction in which a light shines. Without a target, the engine reads the light's world `rx`
 * as a pitch and its `ry` as a heading. That is its own -Z only while one of the two is 0.
 */
export function aimOf({ traits, matrix, angles }: Placement): Vector3 {
  const { targetX, targetY, targetZ } = fields(traits.Light);
  const target = new Vector3(number(targetX, 0), number(targetY, 0), number(targetZ, 0));
  if (target.lengthSq() === 0) {
    return target.set(0, 0, -1).applyEuler(new Euler(angles.x, angles.y, 0, "YXZ"));
  }
  return target.sub(new Vector3().setFromMatrixPosition(matrix)).normalize();
}

/** Lights that aren't needed are dimmed, not removed, because removing one compiles every shader. */
export class Lights {
  /** Those beyond a limit, and what that means for each. */
  readonly limited = new Map<Placement, string>();
  /** The first directional light, or else the stand-in for it. */
  private readonly sun = new DirectionalLight();
  private readonly fill = new DirectionalLight(0xdfe8ff);
  private readonly sky = new HemisphereLight(0xffffff, 0x6f6a66);
  private readonly ambient = new AmbientLight();
  private readonly backgroundPixel = new Float32Array([0, 0, 0, 1]);
  private readonly backgroundTexture = new DataTexture(
    this.backgroundPixel,
    1,
    1,
    RGBAFormat,
    FloatType,
  );
  private lamps = new Map<string, Lamp>();

  private topUp = 0;

  constructor(private readonly parent: Object3D) {
    this.fill.position.set(1, 0.35, 0.1);
    this.sun.shadow.mapSize.set(2048, 2048);
    this.sun.shadow.radius = 2.5;
    parent.add(this.sun, this.sun.target, this.fill, this.fill.target, this.sky, this.ambient);
  }

  update({ lights, environments, bounds, detailed }: Lit, lighting: Lighting): void {
    const { own, shadows } = lighting;
    const sun = this.placeLamps(lights, detailed, lighting);
    const values = fields(sun?.traits.Light);
    const isLit = lights.size > 0 || environments.size > 0;
    const topUp = !isLit ? 1 : own ? 0 : sun ? 0.55 : 0.75;
    this.topUp = topUp;
    this.sky.intensity = 1.35 * topUp;
    this.fill.intensity = 0.6 * topUp;
    this.sun.color.set(sun ? packedColor(values.color) : 0xfff6ea);
    this.sun.intensity = sun ? intensityOf(values) : 1.9 * topUp;
    this.sun.castShadow = detailed;
    const castsShadow = shadows && (topUp > 0 || values.castShadow === true);
    const darkness = topUp > 0 ? 0.8 : 1;
    this.sun.shadow.intensity = castsShadow ? darkness : 0;
    this.aimSun(sun ? aimOf(sun) : KEY_DIRECTION, bounds);
  }

  /** Gives a scene its surroundings and its backdrop. Call it after `update`. */
  surround(scene: Scene, { environments }: Lit, background: Color, own: boolean): void {
    const { topUp } = this;
    const [placed, hdr] = surroundingsOf(environments) ?? [];
    const environment = fields(placed?.traits.Environment);
    if (!hdr) this.sky.intensity = 0;
    scene.environment = hdr ?? STUDIO;
    scene.environmentIntensity = hdr ? intensityOf(environment) : 0.55 * topUp;
    const showsHdr = hdr && environment.showAsBackground === true;
    const backdrop = showsHdr ? environment : {};
    const plain = own ? this.toneMapped(background) : background;
    scene.background = showsHdr ? hdr : plain;
    scene.backgroundIntensity = Math.max(number(backdrop.backgroundIntensity, 1), 0);
    scene.backgroundBlurriness = clamp(number(backdrop.backgroundBlurriness, 0), 0, 1);
  }

  dispose(): void {
    for (const lamp of [this.sun, ...this.lamps.values()]) lamp.dispose();
  }

  /** The game tone-maps its backdrop too, which three.js does to a texture but not to a color. */
  private toneMapped(background: Color): Texture {
    background.toArray(this.backgroundPixel);
    this.backgroundTexture.needsUpdate = true;
    return this.backgroundTexture;
  }

  /** Returns the light that is to be the sun. */
  private placeLamps(lights: Set<Placement>, detailed: boolean, { shadows, around }: Lighting) {
    const spare = this.lamps;
    const inOrder = [...lights].sort((a, b) => a.node.arrival - b.node.arrival);
    const sun = inOrder.find(({ traits }) => !NO_SUN.includes(fields(traits.Light).lightType));
    const distance = ({ matrix }: Placement) =>
      around ? new Vector3().setFromMatrixPosition(matrix).distanceTo(around) : 0;
    let shadowMaps = 0;
    this.lamps = new Map();
    this.limited.clear();
    this.ambient.color.set(0);
    for (const placed of inOrder.sort((a, b) => distance(a) - distance(b))) {
      if (placed === sun) continue;
      const values = fields(placed.traits.Light);
      const { lightType } = values;
      if (lightType === "ambient") {
        const color = new Color(packedColor(values.color));
        this.ambient.color.add(color.multiplyScalar(intensityOf(values)));
      } else if (this.lamps.size === MOST_LIGHTS) this.limited.set(placed, DARK);
      else {
        const key = `${lightType} ${placed.node.row.key}`;
        const lamp = spare.get(key) ?? this.newLamp(lightType);
        const wantsShadow = detailed && values.castShadow === true;
        lamp.castShadow = wantsShadow && lightType === "spot" && shadowMaps++ < MOST_SPOT_SHADOWS;
        if (wantsShadow && shadows && !lamp.castShadow) this.limited.set(placed, SHADOWLESS);
        lamp.shadow.intensity = shadows ? 1 : 0;
        setLamp(lamp, placed, values);
        spare.delete(key);
        this.lamps.set(key, lamp);
      }
    }
    for (const lamp of spare.values()) lamp.removeFromParent().dispose();
    return sun;
  }

  private newLamp(type: unknown): Lamp {
    const lamp = new (
      type === "point" ? PointLight : type === "spot" ? SpotLight : DirectionalLight
    )();
    lamp.shadow.mapSize.set(1024, 1024);
    if ("target" in lamp) lamp.add(lamp.target);
    this.parent.add(lamp);
    return lamp;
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

/** Of several, the game uses the last. */
export function surroundingsOf(environments: Lit["environments"]) {
  return [...environments].sort(([a], [b]) => b.node.arrival - a.node.arrival)[0];
}

function intensityOf(values: Fields): number {
  return clamp(number(values.intensity, 1), 0, 1e6);
}

function setLamp(lamp: Lamp, placed: Placement, values: Fields): void {
  lamp.color.set(packedColor(values.color));
  lamp.intensity = intensityOf(values);
  lamp.position.setFromMatrixPosition(placed.matrix);
  lamp.shadow.bias = number(values.shadowBias, -0.0003);
  lamp.shadow.normalBias = number(values.shadowNormalBias, 0.008);
  if ("distance" in lamp) lamp.distance = Math.max(number(values.distance, 0), 0);
  if ("angle" in lamp) {
    lamp.angle = clamp(number(values.angle, 0.5), 0.01, Math.PI / 2);
    lamp.penumbra = clamp(number(values.penumbra, 0), 0, 1);
  }
  if ("target" in lamp) lamp.target.position.copy(aimOf(placed));
}

/** A bright sky over a grey floor. With no surroundings to reflect, a metal would be black. */
function studio(): Texture {
  const [width, height] = [64, 32];
  const pixels = new Uint8Array(width * height * 4).map((_, index) => {
    const up = Math.floor(index / 4 / width) / (height - 1);
    return index % 4 === 3 ? 255 : 105 + 150 * clamp(2.5 * up - 0.75, 0, 1);
  });
  const texture = new DataTexture(pixels, width, height);
  texture.mapping = EquirectangularReflectionMapping;
  texture.colorSpace = SRGBColorSpace;
  texture.magFilter = texture.minFilter = LinearFilter;
  texture.needsUpdate = true;
  return texture;
}
