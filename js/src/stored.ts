/** A report's backend: it looks up scenes that were computed when the report was written. */

import type { Backend, Status } from "./backend";
import { decode, type PanelNode, type Scene, type SceneNode, walk } from "./scene";

/** As factorwidgets/reports/scenes.py stores them. Keys are `switches|x|y`, as in `101|0|1`. */
export interface Store {
  first: string;
  width: number;
  scenes: Record<string, { root: Scene["root"]; start: number; error?: string }>;
}

type Gesture = { box?: number[]; id?: string; owner?: string; add: boolean };

const ABSENT = "This report does not hold that view: it stores a limited number of refits.";

export class Stored implements Backend {
  scene!: Scene;
  readonly status: Status = { connected: true, pending: false, progress: null, outdated: false };
  private key: string;
  /** The ids of the selected rows; null while the selection is the one that was exported. */
  private selected: Set<string> | null = null;
  private highlight = "";
  private onScene = () => {};

  constructor(
    private store: Store,
    private buffer: ArrayBuffer,
  ) {
    this.key = store.first;
    this.show("");
  }

  waiting(): boolean {
    return false;
  }

  listen(onScene: () => void): void {
    this.onScene = onScene;
  }

  send(key: string, value: unknown): void {
    const nodes = [...walk(this.scene.root)];
    const panel = nodes.find((node) => node.type === "panel" && key.startsWith(`${node.key}:`));
    if (panel?.type === "panel" && key.endsWith(":pick") && panel.name === "scree") {
      const { id, add } = value as Gesture;
      if (id) this.send(add ? "x" : "y", Number(id.slice(3)) - 1);
    } else if (panel?.type === "panel" && /:(brush|pick)$/.test(key)) {
      this.choose(panel, value as Gesture);
    } else if (key === "x" || key === "y" || key.startsWith("toggle:")) {
      this.goTo(nodes, key, value);
    }
  }

  private goTo(nodes: SceneNode[], key: string, value: unknown): void {
    const switches = nodes.flatMap((node) =>
      node.type === "switch" ? [Number(node.key === key ? value : node.value)] : [],
    );
    const [, x, y] = this.key.split("|");
    const to = String(value);
    const axes = { x: [to, to === y ? x : y], y: [to === x ? y : x, to] }[key];
    const [, ...firstAxes] = this.store.first.split("|");
    const wanted = axes ? [axes] : [[x, y], firstAxes, ["0", "1"]];
    const keys = wanted.map((pair) => [switches.join(""), ...pair].join("|"));
    const found = keys.find((one) => one in this.store.scenes);
    const error = found ? (this.store.scenes[found].error ?? "") : ABSENT;
    if (found && !error) this.key = found;
    this.show(error);
  }

  private choose(panel: PanelNode, { box, id, owner, add }: Gesture): void {
    const [left, right, bottom, top] = box ?? [];
    const hits = decode(panel.data.points, this.scene.buffer).filter((mark) =>
      box ? mark.x >= left && mark.x <= right && mark.y >= bottom && mark.y <= top : mark.id === id,
    );
    const rows = hits.map((mark) => mark.id).filter((one) => one.startsWith("r"));
    if (box || rows.length || !id)
      this.selected = new Set([...((add && this.selected) || []), ...rows]);
    this.highlight = owner && owner !== this.highlight ? owner : "";
    this.show("");
  }

  private show(error: string): void {
    const { root, start } = structuredClone(this.store.scenes[this.key]);
    const buffer = new DataView(this.buffer, start);
    for (const node of walk(root))
      if (node.type === "panel" && node.frame) this.light(node, buffer);
    const version = (this.scene?.version ?? 0) + 1;
    const { width } = this.store;
    this.scene = { root, buffer, number: version, version, width, answers: "", error };
    this.onScene();
  }

  /** Fade what is not selected, as the kernel would. */
  private light({ data }: PanelNode, buffer: DataView): void {
    const { selected, highlight } = this;
    if (!selected && !highlight) return;
    const faded = new Map<string, number>();
    for (const mark of decode(data.points, buffer)) {
      const row = selected ? selected.size > 0 && !selected.has(mark.id) : mark.faded;
      faded.set(mark.id, Number(mark.id[0] === "r" ? row : highlight && mark.owner !== highlight));
    }
    for (const table of [data.points, data.labels, data.links]) {
      table.columns.faded = decode(table, buffer).map(({ id }) => faded.get(id) ?? 0);
    }
    if (selected) {
      const highlighted = (of: string) => Number(selected.size <= 12 && selected.has(of));
      data.partial_points.columns.highlighted = decode(data.partial_points, buffer).map(({ of }) =>
        highlighted(of),
      );
    }
  }
}
