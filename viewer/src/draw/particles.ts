// Draws the particles of every emitter at one moment.
import {
  AdditiveBlending,
  Box3,
  type BufferGeometry,
  Group,
  NormalBlending,
  Points,
  ShaderMaterial,
  Vector4,
} from "three";
import type { Effect } from "../scene/effects";
import type { Placement } from "../scene/layout";
import { fields, number } from "../scene/values";
import { Vertices } from "./vertices";

export interface Emitter {
  placed: Placement;
  effect: Effect;
}

/** Seconds since the start, or a clock that runs on, under which effects that end start again. */
export type Moment = { seconds: number } | { clock: number };

const MOST_DRAWN = 50_000;
const PAUSE_BEFORE_REPLAY = 0.5;

const vertexShader = `
  uniform float height;
  attribute float size;
  attribute vec4 color;
  varying vec4 tint;
  void main() {
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
    gl_PointSize = max(size * projectionMatrix[1][1] * height * 0.5 / gl_Position.w, 2.0);
    tint = color;
  }`;

const fragmentShader = `
  varying vec4 tint;
  void main() {
    float edge = 1.0 - smoothstep(0.2, 0.5, length(gl_PointCoord - 0.5));
    gl_FragColor = vec4(tint.rgb, tint.a * edge);
    #include <colorspace_fragment>
  }`;

export class Particles {
  readonly group = new Group();
  private readonly plain = new Vertices();
  private readonly glowing = new Vertices();
  private readonly points: Points<BufferGeometry, ShaderMaterial>[] = [];
  private readonly height = { value: 1 };

  constructor() {
    for (const vertices of [this.plain, this.glowing]) {
      const material = new ShaderMaterial({
        vertexShader,
        fragmentShader,
        uniforms: { height: this.height },
        blending: vertices === this.glowing ? AdditiveBlending : NormalBlending,
        transparent: true,
        depthWrite: false,
      });
      const points = new Points(vertices.geometry, material);
      points.renderOrder = 3;
      points.onBeforeRender = (renderer) => {
        this.height.value = renderer.getCurrentViewport(new Vector4()).height;
      };
      // Neither a ray nor a box around the scene takes any notice of them.
      points.raycast = () => {};
      vertices.geometry.boundingBox = new Box3();
      this.points.push(points);
      this.group.add(points);
    }
  }

  update(emitters: Emitter[], moment: Moment): void {
    this.plain.clear();
    this.glowing.clear();
    for (const { placed, effect } of emitters) {
      if (this.plain.owners.length + this.glowing.owners.length > MOST_DRAWN) break;
      const emitter = fields(placed.traits.ParticleEmitter);
      const speed = number(emitter.playbackSpeed, 1);
      const time =
        "seconds" in moment
          ? moment.seconds * speed
          : (effect.warmTime + moment.clock * speed) % (effect.endTime + PAUSE_BEFORE_REPLAY);
      const vertices = effect.additive ? this.glowing : this.plain;
      const scale = placed.matrix.getMaxScaleOnAxis();
      effect.visit(
        time,
        (at, size, opacity) =>
          vertices.add(at.applyMatrix4(placed.matrix), effect.color, opacity, null, size * scale),
        number(emitter.speedScale, 1),
      );
    }
    this.plain.finish();
    this.glowing.finish();
  }

  dispose(): void {
    for (const { geometry, material } of this.points) {
      geometry.dispose();
      material.dispose();
    }
  }
}
