// The ground grid, which follows the view and picks a spacing that suits the distance.
import { DoubleSide, Mesh, PlaneGeometry, ShaderMaterial, Vector3 } from "three";
import { colorOf, PALETTE } from "./palette";

/** Lets a floor at exactly y = 0 cover whatever is drawn on the ground. */
export const BEHIND_FLOORS = {
  transparent: true,
  depthWrite: false,
  polygonOffset: true,
  polygonOffsetFactor: 2,
  polygonOffsetUnits: 4,
};

const vertexShader = `
  varying vec2 ground;
  varying vec2 offset;
  void main() {
    vec4 world = modelMatrix * vec4(position, 1.0);
    ground = world.xz;
    offset = position.xz;
    gl_Position = projectionMatrix * viewMatrix * world;
  }`;

const fragmentShader = `
  uniform float spacing;
  uniform vec3 ink, xInk, zInk;
  varying vec2 ground;
  varying vec2 offset;
  float lines(float step, vec2 pixel) {
    vec2 away = abs(fract(ground / step - 0.5) - 0.5) * step / pixel;
    float crowding = smoothstep(0.04, 0.3, max(pixel.x, pixel.y) / step);
    return (1.0 - min(min(away.x, away.y), 1.0)) * (1.0 - crowding);
  }
  void main() {
    vec2 pixel = fwidth(ground);
    vec2 axis = 1.0 - min(abs(ground) / pixel, 1.0);
    float alpha = max(lines(spacing, pixel) * 0.09, lines(spacing * 10.0, pixel) * 0.16);
    alpha = max(alpha, max(axis.x, axis.y) * 0.4);
    vec3 color = mix(mix(ink, zInk, axis.x), xInk, axis.y);
    gl_FragColor = vec4(color, alpha * (1.0 - smoothstep(0.25, 1.0, length(offset))));
    #include <colorspace_fragment>
  }`;

export class Grid {
  private readonly spacing = { value: 1 };
  readonly mesh = new Mesh(
    new PlaneGeometry(2, 2, 8, 8).rotateX(-Math.PI / 2),
    new ShaderMaterial({
      ...BEHIND_FLOORS,
      vertexShader,
      fragmentShader,
      side: DoubleSide,
      uniforms: {
        spacing: this.spacing,
        ink: { value: colorOf(PALETTE.grid) },
        xInk: { value: colorOf(PALETTE.x) },
        zInk: { value: colorOf(PALETTE.z) },
      },
    }),
  );

  constructor() {
    this.mesh.renderOrder = -2;
    this.follow(new Vector3(), 10);
  }

  follow(target: Vector3, distance: number): void {
    this.spacing.value = 10 ** Math.floor(Math.log10(distance / 6));
    this.mesh.position.set(target.x, 0, target.z);
    this.mesh.scale.setScalar(distance * 1.3);
  }
}
