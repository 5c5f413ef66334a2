// The game's fog. three.js's own has no height mode, and is laid on after tone mapping, not before.
import { Color, FogExp2, type Scene, ShaderChunk, ShaderLib } from "three";
import { type Fields, number, packedColor } from "../scene/values";

const MODES: unknown[] = ["linear", "exponential", "height"];
/** Only tells three.js to compile its materials with fog. */
const SWITCHED_ON = new FogExp2(0);

// Every material gets a copy of its uniforms, but typed arrays stay shared.
/** The colour, and the most of it that may cover anything. */
const tint = new Float32Array(4);
/** The mode's number, then `near` and `far`, or `density` and `height`. */
const shape = new Float32Array(3);
for (const { uniforms } of Object.values(ShaderLib)) {
  Object.assign(uniforms, { fogTint: { value: tint }, fogShape: { value: shape } });
}

const withFog = (code: string) => `#ifdef USE_FOG\n${code}\n#endif\n`;
Object.assign(ShaderChunk, {
  fog_pars_vertex: withFog("varying float fogDepth, fogY;"),
  fog_vertex: withFog(`
    fogDepth = -mvPosition.z;
    fogY = dot(viewMatrix[1].xyz, mvPosition.xyz - viewMatrix[3].xyz);`),
  fog_pars_fragment: withFog(`
    uniform vec4 fogTint;
    uniform vec3 fogShape;
    varying float fogDepth, fogY;
    float fogShare() {
      if (fogShape.x == 0.0) return smoothstep(fogShape.y, fogShape.z, fogDepth);
      float below = fogShape.x == 2.0 ? max(fogShape.z - fogY, 0.0) : 1.0;
      float thickness = fogShape.y * fogDepth * below;
      return 1.0 - exp(-thickness * thickness);
    }`),
  tonemapping_fragment:
    withFog("gl_FragColor.rgb = mix(gl_FragColor.rgb, fogTint.rgb, min(fogShare(), fogTint.a));") +
    ShaderChunk.tonemapping_fragment,
  fog_fragment: "",
});

/** Call it just before drawing. `values` are a Fog trait's, and `most` is from 0 to 1. */
export function setFog(scene: Scene, values: Fields | undefined, most: number): void {
  scene.fog = values ? SWITCHED_ON : null;
  if (!values) return;
  const mode = Math.max(MODES.indexOf(values.mode), 0);
  const near = number(values.near, 10);
  const linear = [near, Math.max(number(values.far, 100), near + 1e-3)];
  shape.set([
    mode,
    ...(mode === 0 ? linear : [number(values.density, 0.02), number(values.height, 10)]),
  ]);
  tint.set([...new Color(packedColor(values.color, 0xa8b4c0)), most]);
}
