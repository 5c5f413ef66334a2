// The viewport's frame and toolbar.

import type { Signal } from "@preact/signals";
import {
  Axis3d,
  Focus,
  Magnet,
  Move,
  Pause,
  Play,
  Rotate3d,
  Scaling,
  View as ViewIcon,
} from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { EXTENSIONS } from "../viewport/extensions";
import {
  frameSelection,
  hasParticles,
  localAxes,
  particlesPlay,
  pickTool,
  snapping,
  tool,
  toolHint,
} from "../viewport/tools";
import { Viewport } from "../viewport/viewport";
import { IconButton, Menu } from "./controls";
import { Banners } from "./messages";

const TOOLS = [
  { name: "translate", icon: Move, label: "Move", hint: "W" },
  { name: "rotate", icon: Rotate3d, label: "Rotate", hint: "E" },
  { name: "scale", icon: Scaling, label: "Scale", hint: "R" },
] as const;

const VIEWS = [
  { label: "Three-quarter", note: "0", run: () => frameSelection("orbit") },
  { label: "Front", note: "1", run: () => frameSelection("front") },
  { label: "Side", note: "3", run: () => frameSelection("side") },
  { label: "Top", note: "7", run: () => frameSelection("top") },
];

function flip(setting: Signal<boolean>) {
  return () => {
    setting.value = !setting.value;
  };
}

export function View({ children }: { children: ComponentChildren }) {
  const host = useRef<HTMLDivElement>(null);
  const [failure, setFailure] = useState("");
  useLayoutEffect(() => {
    try {
      if (host.current) new Viewport(host.current);
    } catch (error) {
      setFailure(`The 3D view needs WebGL 2; the rest of the page works without it. ${error}`);
    }
  }, []);

  return (
    <section class="view" aria-label="Viewport">
      <div ref={host} class="canvas-host" tabIndex={-1} />
      {failure && <p class="empty">{failure}</p>}
      <Banners />
      <div class="toolbar" role="toolbar" aria-label="Viewport tools">
        {TOOLS.map(({ name, ...button }) => (
          <IconButton
            key={name}
            {...button}
            pressed={tool.value === name}
            onClick={() => pickTool(name)}
          />
        ))}
        <hr />
        <IconButton
          icon={Axis3d}
          label="Use the entity's own axes"
          pressed={localAxes.value}
          onClick={flip(localAxes)}
        />
        <IconButton
          icon={Magnet}
          label="Snap"
          hint="0.25 m, 15°"
          pressed={snapping.value}
          onClick={flip(snapping)}
        />
        <hr />
        <IconButton
          icon={Focus}
          label="Frame selection"
          hint="F"
          onClick={() => frameSelection()}
        />
        <Menu label="Look from" class="icon-button" sections={() => [{ items: VIEWS }]}>
          <ViewIcon size={15} />
        </Menu>
        {hasParticles.value && (
          <IconButton
            icon={particlesPlay.value ? Pause : Play}
            label={particlesPlay.value ? "Pause particles" : "Play particles"}
            onClick={flip(particlesPlay)}
          />
        )}
        {EXTENSIONS.map(({ Toolbar }, index) => (
          <Toolbar key={index} />
        ))}
      </div>
      {toolHint.value && <p class="tool-hint">{toolHint.value}</p>}
      {children}
    </section>
  );
}
