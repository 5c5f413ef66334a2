// Starts the editor, or with `?capture=1` a bare page that only takes pictures.
import "./styles/index.css";
import { answerCapture } from "./draw/pictures";
import { World } from "./scene/world";

if (new URLSearchParams(location.search).get("capture") === "1") {
  const world: World = new World((message) => answerCapture(world, message));
} else {
  // Imported late, because the editor's modules connect as they load.
  const { startEditor } = await import("./ui/app");
  startEditor();
}
