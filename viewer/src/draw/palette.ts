// The colours of everything that the page draws on its own account.
import { Color } from "three";

export const PALETTE = {
  background: 0x24272d,
  ground: 0x3b4049,
  grid: 0x9aa3b2,
  outline: 0x8791a3,
  wall: 0xe6e2da,
  placeholder: 0xe0a458,
  selection: 0x6aa6ff,
  highlight: 0xc79bff,
  added: 0x35d03c,
  removed: 0xef3b3b,
  changed: 0xffb224,
  collider: 0x2bf5c4,
  sensor: 0xffe14d,
  route: 0xff3fd2,
  paper: 0xf6f4ef,
  ink: 0x22252b,
  x: 0xf0666b,
  y: 0x7ccf6e,
  z: 0x5b9bff,
  activeAxis: 0xffd866,
};

/** For a material whose colours are to come out as they are given. */
export const UNLIT = {
  vertexColors: true,
  transparent: true,
  depthWrite: false,
  toneMapped: false,
  fog: false,
};

const MOST_CACHED = 65_536;
const colors = new Map<number, Color>();

/** Cached, because converting from sRGB is a good part of the cost of a large scene. */
export function colorOf(packed: number): Color {
  let color = colors.get(packed);
  if (!color) {
    if (colors.size >= MOST_CACHED) colors.clear();
    color = new Color(packed);
    colors.set(packed, color);
  }
  return color;
}
