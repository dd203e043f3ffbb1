/** A chart with its title, legend and caption. */

import { Chart } from "./chart";
import type { Context, Part } from "./context";
import { button, debounced, element, setText } from "./dom";
import { attachGestures, isRevealed } from "./gestures";
import { glide, mix } from "./glide";
import { decode, type Frame, type Mark, type PanelNode, type Tables, type Zoom } from "./scene";
import { type Point, Viewport } from "./viewport";

const ORIGIN = [{ x: 0, y: 0 }] as Mark[];

export class Panel implements Part<PanelNode> {
  private title = element("span", "fw-heading");
  private head = element("div", "fw-head", this.title);
  private plot = element("div");
  private surface = element("div", "fw-surface", this.plot);
  private legend = element("span", "fw-legend");
  private caption = element("span", "fw-hint");
  el = element("div", "fw-panel", this.head, this.surface);

  node!: PanelNode;
  /** The marks as they are drawn, which during a glide is between two scenes. */
  shown: Tables = {};
  private frame: Frame = [0, 0, 1, 1];
  private zoom: Zoom | null = null;
  private target: Tables = {};
  private step: ((t: number) => [Tables, Frame]) | null = null;
  private focused: Mark | null = null;
  private chart?: Chart;
  private commitZoom = debounced(() => this.send("zoom", this.zoom), 250);

  constructor(private context: Context) {
    this.el.append(element("div", "fw-foot", this.legend, this.caption));
    this.surface.onpointerleave = () => context.hover(null);
    context.panels.add(this);
  }

  get moves(): boolean {
    return this.step !== null;
  }

  update(node: PanelNode): void {
    const { backend } = this.context;
    const zooming = this.commitZoom.pending() || backend.waiting(`${node.key}:zoom`);
    const same = String([node.zoom, node.frame]) === String([this.node?.zoom, this.node?.frame]);
    if (!zooming && !same) this.zoom = node.zoom;
    this.node = node;
    this.chart ??= this.start();
    this.el.dataset.panel = node.name;
    this.el.style.setProperty("--fw-span", String(node.span));
    this.surface.style.height = `${node.height}px`;
    this.surface.role = "img";
    this.surface.ariaLabel = this.title.title = node.title;
    setText(this.title, node.title);

    const entries = Object.entries(node.data);
    this.target = Object.fromEntries(
      entries.map(([n, data]) => [n, decode(data, backend.scene.buffer)]),
    );
    const [from, to] = [this.frame, node.frame];
    const tables = to && glide(this.shown, this.target, String(from) !== String(to));
    this.step = tables && ((t) => [tables(t), mix(from, to, t)]);
    this.focused = null;
    this.drawLegend();
  }

  /** Draw the scene, `t` of the way from the last one. */
  paint(t: number): Promise<unknown> {
    if (t === 1) this.step = null;
    [this.shown, this.frame] = this.step?.(t) ?? [this.target, this.node.frame ?? this.frame];
    return this.draw();
  }

  restyle(): void {
    this.drawLegend();
    this.draw();
  }

  viewport(): Viewport {
    const { padding, height } = this.node;
    const width = Math.max(this.width() - padding.left - padding.right, 20);
    return new Viewport(this.frame, this.zoom, width, height - padding.top - padding.bottom);
  }

  zoomTo(zoom: Zoom | null): void {
    this.zoom = zoom;
    this.commitZoom();
    this.draw();
  }

  moveLabel(id: string, [dx, dy]: Point): void {
    const moved = (label: Mark) => (label.id === id ? { ...label, dx, dy, leader: 0 } : label);
    this.shown = { ...this.shown, labels: this.shown.labels.map(moved) as Mark[] };
    this.draw();
  }

  send(gesture: string, value: unknown): void {
    if (!this.node.gestures.includes(gesture)) return;
    this.context.backend.send(`${this.node.key}:${gesture}`, value, gesture === "zoom");
  }

  pick(mark: Mark | undefined, { shiftKey }: { shiftKey: boolean }): void {
    this.send("pick", { id: mark?.id ?? "", owner: mark?.owner ?? "", add: shiftKey });
  }

  hover(mark: Mark | null, event: MouseEvent): void {
    this.context.hover(mark, mark ? this.describe(mark) : [], event);
  }

  /** Ring the mark and its kin, and show its partial points. */
  focus(mark: Mark | null): void {
    if (!this.node.frame || mark?.id === this.focused?.id) return;
    this.focused = mark;
    this.draw();
  }

  destroy(): void {
    this.context.panels.delete(this);
    this.chart?.destroy();
  }

  private start(): Chart {
    const chart = new Chart(this.plot, this.node.spec, this.context.library);
    chart.ready.then((view) => {
      Object.assign(this.el, { view }); // lets a test or a console read what is drawn
      if (this.node.frame) return;
      view.addEventListener("click", (event, item) => this.pick(item?.datum, event));
      view.addEventListener("pointermove", (event, item) => {
        this.context.hover(null, item?.datum?.tip ? [item.datum.tip] : [], event);
      });
    });
    if (this.node.frame) {
      attachGestures(this.surface, this);
      const zoom = (by: number) => () => this.zoomTo(this.viewport().magnified(by));
      this.head.append(
        button("fw-icon", "+", "Zoom in", zoom(1.5)),
        button("fw-icon", "−", "Zoom out", zoom(1 / 1.5)),
        button("fw-icon", "⌂", "Show the whole map", () => this.zoomTo(null)),
      );
    }
    return chart;
  }

  private width(): number {
    return this.surface.clientWidth || this.context.backend.scene.width * this.node.span;
  }

  private colours(): string[] {
    const theme: Record<string, string> = this.context.theme;
    return this.node.values.colours.map((colour) => theme[colour] ?? colour);
  }

  private async draw(): Promise<unknown> {
    const { node, shown, focused } = this;
    const signals = { ...node.values, ...this.context.theme, colours: this.colours() };
    const notes = [...node.caption];
    if (!node.frame) {
      setText(this.caption, notes.join("; "));
      return this.chart?.draw({ ...signals, width: this.width(), height: node.height }, shown);
    }
    const viewport = this.viewport();
    const inView = ({ x, y }: Mark) => viewport.holds(viewport.toPixels(x, y));
    const named = (shown.points ?? []).filter((mark) => mark.named && inView(mark));
    const written = (shown.labels ?? []).filter((one) => isRevealed(one, viewport) && inView(one));
    const hidden = named.length - written.length;
    if (hidden > 0) notes.push(`${hidden} label${hidden > 1 ? "s" : ""} hidden: zoom in`);
    if (!this.step) setText(this.caption, notes.join("; "));

    const isKin = ({ id, owner }: Mark) =>
      focused !== null && (id === focused.id || id === focused.owner || owner === focused.id);
    const partial_points = (shown.partial_points ?? []).filter(
      (star) => star.highlighted || star.of === focused?.id,
    );
    const { width, height } = viewport;
    return this.chart?.draw(
      { ...signals, ...viewport.signals(), width, height, padding: node.padding },
      {
        ...shown,
        origin: ORIGIN,
        partial_points: partial_points.map((star) => ({ ...star, highlighted: 1 }) as Mark),
        focus: (shown.points ?? []).filter(isKin),
      },
    );
  }

  private drawLegend(): void {
    const { legend, legendTitle, values } = this.node;
    const colours = this.colours();
    const entries = legend.map((key) => {
      const swatch = element("i");
      swatch.style.background = colours[values.keys.indexOf(key)];
      return element("span", "", swatch, key);
    });
    const title = legendTitle && legend.length ? [element("b", "", legendTitle)] : [];
    this.legend.replaceChildren(...title, ...entries);
  }

  private describe({ name, x, y, cos2, contrib }: Mark): string[] {
    const { x_title, y_title } = this.node.values;
    const axis = (title: unknown, value: number) =>
      title ? [`${String(title).replace(/ \(.*/, "")}: ${Number(value.toPrecision(3))}`] : [];
    return [
      name,
      ...axis(x_title, x),
      ...axis(y_title, y),
      Number.isFinite(contrib) ? `contribution: ${contrib.toFixed(1)}%` : "supplementary",
      ...(Number.isFinite(cos2) ? [`cos²: ${cos2.toFixed(2)}`] : []),
    ];
  }
}
