// The viewport's frame: its toolbar, its context menu and what is dropped on it.
import type { Signal } from "@preact/signals";
import {
  BoxSelect,
  type LucideIcon,
  PanelsTopLeft,
  Pause,
  Play,
  View as ViewIcon,
} from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { buildingTools } from "../../building";
import { spotAt, viewport } from "../../space/places";
import {
  gizmoMode,
  hasInterface,
  hasParticles,
  localAxes,
  ownLights,
  particlesPlay,
  showColliders,
  showInterface,
  snapping,
  toolHint,
} from "../../viewport/tools";
import { Viewport } from "../../viewport/viewport";
import { applyAsset, draggedAsset } from "../assets/apply";
import { CommandButton, menuItem, openEntityMenu } from "../commands/run";
import { SideBySide } from "../compare/side-by-side";
import { IconButton, Menu } from "../kit/buttons";
import { commentPins } from "../review/pins";
import { ReviewSwitch } from "../review/switch";
import { BuildingToolbar } from "./building-toolbar";
import { Banners, Notices } from "./notices";

const DIRECTIONS = ["orbit", "front", "side", "top", "camera"] as const;

function dropAsset(event: DragEvent): void {
  if (!draggedAsset.value) return;
  event.preventDefault();
  const spot = spotAt(event);
  applyAsset(draggedAsset.value, spot.node ? [spot.node] : [], spot);
}

export function ViewportPanel() {
  const host = useRef<HTMLDivElement>(null);
  const [failure, setFailure] = useState("");
  useLayoutEffect(() => {
    if (!host.current) return;
    host.current.addEventListener("askmenu", (event) => {
      const { detail } = event as CustomEvent;
      // Later, or the end of this very click would close the menu.
      setTimeout(() => openEntityMenu(detail.node, detail));
    });
    try {
      viewport.value = new Viewport(host.current, (view) => [
        commentPins(view),
        buildingTools(view),
      ]);
    } catch (error) {
      setFailure(`The 3D view needs WebGL 2; the rest of the page works without it. ${error}`);
    }
  }, []);

  return (
    <section
      class="view"
      aria-label="Viewport"
      onDragOver={(event) => draggedAsset.value && event.preventDefault()}
      onDrop={dropAsset}
    >
      <div ref={host} class="canvas-host" tabIndex={-1} />
      {failure && <p class="empty">{failure}</p>}
      <Banners />
      <Toolbar />
      {toolHint.value && <p class="tool-hint">{toolHint.value}</p>}
      <ReviewSwitch />
      <SideBySide />
      <Notices />
    </section>
  );
}

function Switch({ state, ...look }: { icon: LucideIcon; label: string; state: Signal<boolean> }) {
  const flip = () => {
    state.value = !state.value;
  };
  return <IconButton {...look} pressed={state.value} onClick={flip} />;
}

function Toolbar() {
  return (
    <div class="toolbar" role="toolbar" aria-label="Viewport tools">
      {(["translate", "rotate", "scale"] as const).map((name) => (
        <CommandButton key={name} name={name} pressed={gizmoMode.value === name} />
      ))}
      <hr />
      <CommandButton name="localAxes" pressed={localAxes.value} />
      <CommandButton name="snap" pressed={snapping.value} />
      <hr />
      <CommandButton name="frame" />
      <Menu
        label="Look from"
        class="icon-button"
        sections={() => [{ items: DIRECTIONS.map(menuItem) }]}
      >
        <ViewIcon size={15} />
      </Menu>
      <CommandButton name="ownLights" pressed={ownLights.value} />
      <Switch icon={BoxSelect} label="Show colliders" state={showColliders} />
      {hasInterface.value && (
        <Switch icon={PanelsTopLeft} label="Show the game's UI" state={showInterface} />
      )}
      {hasParticles.value && (
        <IconButton
          icon={particlesPlay.value ? Pause : Play}
          label={particlesPlay.value ? "Pause particles" : "Play particles"}
          onClick={() => {
            particlesPlay.value = !particlesPlay.value;
          }}
        />
      )}
      <BuildingToolbar />
    </div>
  );
}
