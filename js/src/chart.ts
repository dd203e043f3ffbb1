/** One Vega view. It is embedded once; after that only its data and signals change. */

import type { Library } from "./library";
import type { Mark, PanelNode, Tables } from "./scene";

export interface View {
  data(name: string, marks: object[]): View;
  signal(name: string, value: unknown): View;
  width(pixels: number): View;
  height(pixels: number): View;
  padding(sides: object): View;
  runAsync(): Promise<unknown>;
  addEventListener(type: string, on: (event: MouseEvent, item?: { datum?: Mark }) => void): View;
  finalize(): void;
}

type Signals = PanelNode["values"];

interface Spec {
  data?: { name: string }[];
}

export type Embed = (
  el: HTMLElement,
  spec: object,
  options: object,
) => Promise<{ view: View; vgSpec: Spec }>;

const OPTIONS = { actions: false, tooltip: false, hover: false, defaultStyle: false };

export class Chart {
  readonly ready: Promise<View>;
  private datasets = new Set<string>();
  private signals: Record<string, string> = {};
  private drawn = new Map<string, Mark[]>();
  private work: Promise<unknown>;

  constructor(el: HTMLElement, kind: string, { embed, specs, compiled }: Library) {
    const autosize =
      kind === "map" ? { type: "none" } : { type: "fit", contains: "padding", resize: true };
    const options = { ...OPTIONS, renderer: "canvas" };
    // Compiling Vega-Lite is the slow part, so each kind is compiled once for the whole notebook.
    compiled[kind] ??= embed(
      document.createElement("div"),
      { ...specs[kind], autosize },
      options,
    ).then(({ view, vgSpec }) => {
      view.finalize();
      return vgSpec;
    });
    this.work = this.ready = compiled[kind].then(async (spec: Spec) => {
      this.datasets = new Set(spec.data?.map(({ name }) => name));
      const { view } = await embed(el, structuredClone(spec), { ...options, mode: "vega" });
      return view;
    });
  }

  /** Draw, after any drawing already asked for. Only what differs from last time is set. */
  draw(signals: Signals, tables: Tables): Promise<unknown> {
    this.work = this.work.then(async () => {
      const view = await this.ready;
      for (const [name, value] of Object.entries(signals)) {
        const text = JSON.stringify(value);
        if (this.signals[name] === text) continue;
        this.signals[name] = text;
        if (name === "keys" || name === "colours") this.drawn.clear();
        else if (name === "width" || name === "height") view[name](value as number);
        else if (name === "padding") view.padding(value as object);
        else view.signal(name, value);
      }
      const colours = new Map(signals.keys.map((key, at) => [key, signals.colours[at]]));
      for (const [name, marks] of Object.entries(tables)) {
        const before = this.drawn.get(name);
        const same = before === marks || (before?.length === 0 && marks.length === 0);
        if (same || !this.datasets.has(name)) continue;
        this.drawn.set(name, marks);
        const coloured = marks.map((mark) => ({ ...mark, colour: colours.get(mark.key) }));
        view.data(name, coloured);
      }
      await view.runAsync();
    });
    return this.work;
  }

  destroy(): void {
    this.work.then(async () => (await this.ready).finalize());
  }
}
