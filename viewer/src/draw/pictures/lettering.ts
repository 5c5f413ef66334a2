// Finds room for labels on a picture, and writes them.
import { Box2, Vector2 } from "three";

/** In pixels. */
export interface Note {
  lines: string[];
  at: Vector2;
  /** The part of the picture that its thing takes up. */
  extent: Box2;
  isRoom: boolean;
}

const FONT = "Inter, sans-serif";
const [DARK, LIGHT] = ["#16181c", "#ffffff"];
// biome-ignore format: one list
const WAYS = [[0, -1], [1, 0], [-1, 0], [0, 1], [1, -1], [-1, -1], [1, 1], [-1, 1]].map((way) => new Vector2(...way));

/** Returns where it wrote the notes that found room. The earlier ones choose first. */
export async function letter(
  pen: CanvasRenderingContext2D,
  notes: Note[],
  { isPlan, walls }: { isPlan: boolean; walls: Box2[] },
) {
  const { width, height } = pen.canvas;
  const pixels = Math.max(11, Math.round(Math.min(width, height * 1.6) / 80));
  const step = pixels * 1.4;
  const fontOf = ({ isRoom }: Note) =>
    `${isRoom ? 600 : 500} ${pixels + (isRoom ? 2 : 0)}px ${FONT}`;
  await document.fonts.load(`${pixels}px ${FONT}`, notes.flatMap(({ lines }) => lines).join(""));
  const whole = new Box2(new Vector2(), new Vector2(width, height));
  // Between walls, a label beside its thing would seem to be of another room.
  const staysOn = walls.length > 0;
  const sized = notes.map((note) => {
    pen.font = fontOf(note);
    const wide = Math.max(...note.lines.map((line) => pen.measureText(line).width));
    const size = new Vector2(wide + pixels * 0.8, step * note.lines.length + 2);
    const room = note.extent.getSize(new Vector2());
    // A label on a small thing would be all that there is to see of it.
    const isSmall = room.x * room.y < 5 * size.x * size.y;
    return { note, size, isSmall };
  });
  const small = sized.filter(({ isSmall }) => isSmall && !staysOn).map(({ note }) => note.extent);
  const written = new Map<Note, Box2>();
  for (const { note, size, isSmall } of sized) {
    const isBeside = isSmall && !note.isRoom && !staysOn;
    const reach = isBeside ? note.extent.getSize(new Vector2()).add(size).divideScalar(2) : size;
    const around = [1, 2, 4].flatMap((gap) =>
      WAYS.map((way) =>
        reach
          .clone()
          .addScalar((gap * pixels) / 2)
          .multiply(way)
          .add(note.at),
      ),
    );
    const centres = isBeside ? around : [note.at, ...(staysOn && !note.isRoom ? [] : around)];
    const taken = [...written.values(), ...(note.isRoom ? [] : [...small, ...walls])];
    const box = centres
      .map((centre) => new Box2().setFromCenterAndSize(centre, size))
      .find((one) => whole.containsBox(one) && !taken.some((other) => other.intersectsBox(one)));
    if (box) written.set(note, box);
  }

  pen.strokeStyle = isPlan ? "#7a7f88" : "#c9ced6";
  pen.beginPath();
  for (const [{ at }, box] of written) {
    pen.moveTo(at.x, at.y);
    pen.lineTo(...box.clampPoint(at, new Vector2()).toArray());
  }
  pen.stroke();
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  for (const [note, { min, max }] of written) {
    const [ink, paper] = isPlan || note.isRoom ? [DARK, LIGHT] : [LIGHT, DARK];
    pen.fillStyle = `${paper}d9`;
    pen.beginPath();
    pen.roundRect(min.x, min.y, max.x - min.x, max.y - min.y, 3);
    pen.fill();
    pen.font = fontOf(note);
    pen.fillStyle = ink;
    for (const [row, line] of note.lines.entries()) {
      pen.fillText(line, (min.x + max.x) / 2, min.y + 1.5 + step * (row + 0.5));
    }
  }
  return written;
}
