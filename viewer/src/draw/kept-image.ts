// The opaque solids of a large scene as an image with depth, kept while the camera rests.
// An edit then draws again only the pixels that it touches, with only the solids that reach them.
import {
  Box2,
  type Box3,
  type Camera,
  CustomBlending,
  DepthTexture,
  Frustum,
  Group,
  HalfFloatType,
  Light,
  Matrix4,
  Mesh,
  type Object3D,
  PlaneGeometry,
  type Scene,
  ShaderMaterial,
  Vector2,
  Vector4,
  type WebGLRenderer,
  WebGLRenderTarget,
} from "three";
import type { Solids } from "./content/solids";
import { corners } from "./framing";

const MOST_BOXES = 32;
/** Smoothed edges reach into the pixels around a shape. */
const PADDING = 2;

const vertexShader = "void main() { gl_Position = vec4(position.xy, 0.0, 1.0); }";
const fragmentShader = `
  uniform sampler2D colors, depths;
  void main() {
    vec4 kept = texelFetch(colors, ivec2(gl_FragCoord.xy), 0);
    if (kept.a == 0.0) discard;
    gl_FragDepth = texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r;
    gl_FragColor = vec4(kept.rgb / kept.a, min(kept.a, 1.0));
    #include <tonemapping_fragment>
    #include <colorspace_fragment>
  }`;

export class KeptImage {
  private readonly target = new WebGLRenderTarget(1, 1, {
    type: HalfFloatType,
    samples: 4,
    depthTexture: new DepthTexture(1, 1),
  });
  /** Stands in the scene for the solids. */
  readonly sheet = new Mesh(
    new PlaneGeometry(2, 2),
    new ShaderMaterial({
      vertexShader,
      fragmentShader,
      // Blends its edges, yet is drawn before all that is transparent.
      blending: CustomBlending,
      uniforms: {
        colors: { value: this.target.texture },
        depths: { value: this.target.depthTexture },
      },
    }),
  );
  /** From the world to clip space, as the image was drawn. */
  private seenThrough: Matrix4 | undefined;
  private readonly dirty: Box3[] = [];

  constructor(
    private readonly renderer: WebGLRenderer,
    private readonly scene: Scene,
    private readonly solids: Solids,
  ) {
    this.sheet.frustumCulled = false;
    this.sheet.renderOrder = -Infinity;
  }

  /** Says that what is in `box` looks different now. With no box, everything does. */
  markDirty(box?: Box3): void {
    if (!box) this.seenThrough = undefined;
    else if (this.dirty.length === MOST_BOXES) this.dirty.at(-1)?.union(box);
    else if (!box.isEmpty()) this.dirty.push(box.clone());
  }

  refresh(camera: Camera): void {
    const { target, solids } = this;
    const { width, height } = target;
    const size = this.renderer.getDrawingBufferSize(new Vector2());
    const whole = new Box2(new Vector2(), size);
    camera.updateMatrixWorld();
    const view = camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse);
    const patches = joined(this.dirty.splice(0).map((box) => pixelsOf(box, view, whole)));
    const fits = this.seenThrough?.equals(view) && size.equals(new Vector2(width, height));
    if (!fits || patches.reduce((sum, patch) => sum + areaOf(patch), 0) > areaOf(whole) / 2) {
      this.seenThrough = view;
      target.setSize(size.x, size.y);
      this.draw(solids.opaque, camera, whole);
      return;
    }
    for (const patch of patches) {
      const frustum = new Frustum().setFromProjectionMatrix(zoomedTo(patch, size).multiply(view));
      const [group, meshes] = [new Group(), solids.opaqueWithin(frustum)];
      for (const mesh of meshes) group.add(mesh);
      this.scene.add(group);
      this.draw(group, camera, patch);
      group.removeFromParent();
      for (const mesh of meshes) mesh.dispose();
    }
  }

  /** Draws `shown` alone, under the scene's lights. */
  private draw(shown: Object3D, camera: Camera, pixels: Box2): void {
    const { renderer, scene, target } = this;
    const { background } = scene;
    const were = scene.children.map((child) => [child, child.visible] as const);
    for (const child of scene.children) child.visible = child === shown || child instanceof Light;
    scene.background = null;
    target.scissor.set(...pixels.min.toArray(), ...pixels.getSize(new Vector2()).toArray());
    target.scissorTest = true;
    renderer.setRenderTarget(target);
    renderer.setClearColor(0, 0);
    renderer.render(scene, camera);
    renderer.setRenderTarget(null);
    scene.background = background;
    for (const [child, visible] of were) child.visible = visible;
  }
}

function pixelsOf(box: Box3, view: Matrix4, whole: Box2): Box2 {
  const pixels = new Box2();
  for (const corner of corners(box)) {
    const { x, y, w } = new Vector4(...corner).applyMatrix4(view);
    // What reaches behind the camera can be anywhere in the picture.
    if (!(w > 0)) return whole;
    pixels.expandByPoint(new Vector2(x / w + 1, y / w + 1).multiply(whole.max).divideScalar(2));
  }
  pixels.min.floor();
  pixels.max.ceil();
  return pixels.expandByScalar(PADDING).intersect(whole);
}

function areaOf(pixels: Box2): number {
  const { x, y } = pixels.getSize(new Vector2());
  return x * y;
}

/** Each patch costs a look at every solid, so those that touch become one. */
function joined(patches: Box2[]): Box2[] {
  const apart: Box2[] = [];
  for (const patch of patches.filter((one) => areaOf(one) > 0)) {
    if (!apart.find((other) => other.intersectsBox(patch))?.union(patch)) apart.push(patch);
  }
  return apart;
}

/** Stretches a patch of clip space over all of it. */
function zoomedTo({ min, max }: Box2, size: Vector2): Matrix4 {
  const [width, height] = [max.x - min.x, max.y - min.y];
  return new Matrix4()
    .makeScale(size.x / width, size.y / height, 1)
    .setPosition((size.x - min.x - max.x) / width, (size.y - min.y - max.y) / height, 0);
}
