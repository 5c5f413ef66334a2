// Vertices that belong to entities, where drawing one entity again leaves the others alone.
import type { Placement } from "../../scene/layout";
import { Vertices } from "../vertices";

interface Span {
  start: number;
  count: number;
}

export class Layer extends Vertices {
  private readonly spans = new Map<Placement, Span>();
  /** Vertices from here on have been added since the last commit. */
  private committed = 0;
  private wasted = 0;

  /** Makes what has just been added, which may be nothing, all that `owner` has here. */
  commit(owner: Placement): void {
    const count = this.owners.length - this.committed;
    const old = this.spans.get(owner);
    if (old?.count === count) {
      this.move(this.committed, old.start, count);
      this.owners.length = this.committed;
      return;
    }
    if (old) this.blank(old);
    if (count > 0) {
      this.spans.set(owner, { start: this.committed, count });
      this.changed.add(this.committed, count);
    } else if (old) this.spans.delete(owner);
    this.committed = this.owners.length;
  }

  override finish(): void {
    if (this.wasted * 2 > this.committed) this.pack([...this.spans.values()]);
    this.upload();
  }

  private move(from: number, to: number, count: number): void {
    for (const { array, itemSize } of this.attributes) {
      array.copyWithin(to * itemSize, from * itemSize, (from + count) * itemSize);
    }
    this.owners.copyWithin(to, from, from + count);
    this.changed.add(to, count);
  }

  private blank({ start, count }: Span): void {
    for (const { array, itemSize } of this.attributes) {
      array.fill(0, start * itemSize, (start + count) * itemSize);
    }
    this.owners.fill(null, start, start + count);
    this.changed.add(start, count);
    this.wasted += count;
  }

  private pack(spans: Span[]): void {
    const owners = this.owners.splice(0);
    const copies = this.attributes.map(({ array, itemSize }) => {
      return { array, itemSize, copy: array.slice() };
    });
    for (const span of spans) {
      const { start, count } = span;
      span.start = this.owners.length;
      for (const { array, itemSize, copy } of copies) {
        array.set(
          copy.subarray(start * itemSize, (start + count) * itemSize),
          span.start * itemSize,
        );
      }
      for (const owner of owners.slice(start, start + count)) this.owners.push(owner);
    }
    this.committed = this.owners.length;
    this.wasted = 0;
    this.changed.add(0, this.committed);
  }
}
