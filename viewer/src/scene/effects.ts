// A particle effect as a pure function of time, so that any moment can be drawn without a replay.
import { Box3, Color, MathUtils, SRGBColorSpace, Vector3 } from "three";
import { clamp, type Fields, fields, isNumber, list, number } from "./values";

type Range = [min: number, max: number];
type Curve = { t: number; v: number }[];
export type ParticleVisitor = (position: Vector3, size: number, opacity: number) => void;

const MOST_PARTICLES = 20_000;
const effects = new WeakMap<Fields, Effect>();
const position = new Vector3();
const direction = new Vector3();

export function effectOf(document: Fields): Effect {
  const effect = effects.get(document) ?? new Effect(document);
  effects.set(document, effect);
  return effect;
}

export class Effect {
  readonly color: Color;
  readonly additive: boolean;
  /** A moment at which the effect is in full flow. */
  readonly warmTime: number;
  /** When the last particle dies; infinite if the effect loops. */
  readonly endTime: number;
  readonly bounds = new Box3();
  private readonly emitsFor: number;
  private readonly rate: number;
  private readonly shape: Fields;
  private readonly lifetime: Range;
  private readonly speed: Range;
  private readonly size: Range;
  private readonly gravity: Vector3;
  private readonly sizeOverLife: Curve;
  private readonly opacityOverLife: Curve;

  constructor(document: Fields) {
    const { r, g, b } = fields(document.startColor);
    this.color = new Color().setRGB(number(r, 1), number(g, 1), number(b, 1), SRGBColorSpace);
    this.additive = fields(document.render).blend === "additive";
    this.shape = { type: "cone", ...fields(document.shape) };
    this.lifetime = range(document.startLifetime, [1, 2]);
    this.speed = range(document.startSpeed, [1, 2]);
    this.size = range(document.startSize, [0.1, 0.2]);
    this.gravity = isNumber(document.gravity)
      ? new Vector3(0, -document.gravity, 0)
      : vector(document.gravity, 0);
    this.sizeOverLife = curve(document.sizeOverLife);
    this.opacityOverLife = curve(document.opacityOverLife);

    const longest = Math.max(this.lifetime[1], 1e-3);
    const most = clamp(number(document.maxParticles, 1000), 0, MOST_PARTICLES);
    this.rate = clamp(number(fields(document.emission).rateOverTime, 20), 0, most / longest);
    this.emitsFor = document.looping === false ? number(document.duration, 5) : Infinity;
    this.warmTime = Math.min(longest, this.emitsFor);
    this.endTime = this.emitsFor + longest;
    this.visit(this.warmTime, (at) => this.bounds.expandByPoint(at));
  }

  /** Calls `visitor` with each particle alive at `time`, in the emitter's space. */
  visit(time: number, visitor: ParticleVisitor, speedScale = 1): void {
    if (this.rate <= 0) return;
    const first = Math.max(0, Math.ceil((time - this.lifetime[1]) * this.rate));
    const last = Math.floor(Math.min(time, this.emitsFor) * this.rate);
    const count = Math.min(last - first + 1, MOST_PARTICLES);
    for (let n = 0; n < count; n++) {
      const random = randomFor(first + n);
      const age = time - (first + n) / this.rate;
      const life = age / MathUtils.lerp(...this.lifetime, random());
      if (!(life >= 0 && life < 1)) continue;
      spawn(this.shape, random);
      position
        .addScaledVector(direction, MathUtils.lerp(...this.speed, random()) * speedScale * age)
        .addScaledVector(this.gravity, (age * age) / 2);
      const size = MathUtils.lerp(...this.size, random()) * valueAt(this.sizeOverLife, life);
      visitor(position, size, clamp(valueAt(this.opacityOverLife, life), 0, 1));
    }
  }
}

/** Sets `position` and `direction` for a new particle. */
function spawn(shape: Fields, random: () => number): void {
  const radius = number(shape.radius, 1);
  const turn = random() * 2 * Math.PI;
  const reach = Math.sqrt(random());
  position.setFromCylindricalCoords(radius * reach, turn, 0);
  direction.set(0, 1, 0);
  switch (shape.type) {
    case "cone":
      direction.setFromSphericalCoords(
        1,
        MathUtils.degToRad(number(shape.angle, 25)) * reach,
        turn,
      );
      break;
    case "circle":
      break;
    case "cylinder":
      position.y = (random() - 0.5) * number(shape.height, 1);
      break;
    case "box":
      position.set(random(), random(), random()).subScalar(0.5).multiply(vector(shape.size, 1));
      break;
    case "polyline": {
      const points = list(shape.points);
      const along = random() * Math.max(points.length - 1, 0);
      const from = Math.floor(along);
      position.lerpVectors(vector(points[from], 0), vector(points[from + 1], 0), along - from);
      break;
    }
    default:
      direction.setFromSphericalCoords(1, Math.acos(2 * random() - 1), turn);
      position.copy(direction).multiplyScalar(shape.type === "sphere" ? radius * reach : 0);
  }
}

/** The same numbers for the same particle in every frame and every tab. */
function randomFor(particle: number): () => number {
  let draws = 0;
  return () => MathUtils.seededRandom(Math.imul(particle * 16 + draws++, 0x9e3779b1));
}

function range(value: unknown, fallback: Range): Range {
  const min = number(fields(value).min, number(value, fallback[0]));
  const max = number(fields(value).max, number(value, Math.max(min, fallback[1])));
  return [Math.min(min, max), Math.max(min, max)];
}

function vector(value: unknown, fallback: number): Vector3 {
  const [x, y, z] = list(value);
  return new Vector3(number(x, fallback), number(y, fallback), number(z, fallback));
}

function curve(value: unknown): Curve {
  return list(fields(value).points)
    .map((point) => ({ t: number(fields(point).t, 0), v: number(fields(point).v, 1) }))
    .sort((a, b) => a.t - b.t);
}

function valueAt(points: Curve, t: number): number {
  const next = points.findIndex((point) => point.t > t);
  const [before, after] = next < 0 ? [points.at(-1)] : [points[next - 1], points[next]];
  if (!before || !after) return (before ?? after)?.v ?? 1;
  return MathUtils.mapLinear(t, before.t, after.t, before.v, after.v);
}
