// Chooses one of the shown document's entities, from a menu that can be searched.
import { ChevronDown } from "lucide-preact";
import { liveTree } from "../../live/store";
import { type Node, nameOf } from "../../scene/tree";
import { Menu } from "../kit/buttons";
import { iconOf } from "../kit/icons";

interface Props {
  label: string;
  /** What is chosen now, in words. */
  shown: string;
  offers: (node: Node) => unknown;
  onPick: (node: Node | null) => unknown;
}

export function EntityPicker({ label, shown, offers, onPick }: Props) {
  const sections = () => {
    const items = liveTree()
      .order.filter(offers)
      .map((node) => ({
        label: nameOf(node),
        icon: iconOf(node),
        note: node.parent ? nameOf(node.parent) : undefined,
        run: () => onPick(node),
      }));
    return [{ items: [{ label: "None", run: () => onPick(null) }] }, { items }];
  };
  return (
    <Menu label={label} class="picker" sections={sections}>
      <span class="grow">{shown}</span>
      <ChevronDown size={13} />
    </Menu>
  );
}
