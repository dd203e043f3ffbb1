/** Boxes of parts. A part outlives a scene if its key does, so focus and charts are kept. */

import type { Context, Part } from "./context";
import * as controls from "./controls";
import { element, setText } from "./dom";
import { Panel } from "./panel";
import type { BoxNode, SceneNode, TextNode } from "./scene";
import { table } from "./table";

const ROLES: Record<string, string> = {
  tabs: "tablist",
  drawer: "tabpanel",
  alert: "alert",
  status: "status",
};

export function box(context: Context): Part<BoxNode> {
  const el = element("div");
  let parts = new Map<string, Part>();
  const destroy = () => {
    for (const part of parts.values()) {
      part.destroy?.();
      part.el.remove();
    }
  };
  return {
    el,
    destroy,
    update({ style, children }) {
      el.className = `fw-${style}`;
      el.role = ROLES[style] ?? null;
      const kept = new Map<string, Part>();
      for (const node of children) {
        const name = `${node.type} ${node.key}`;
        kept.set(name, parts.get(name) ?? create(node, context));
        parts.delete(name);
      }
      destroy();
      parts = kept;
      [...kept.values()].forEach((part, at) => {
        if (el.children[at] !== part.el) el.insertBefore(part.el, el.children[at] ?? null);
        part.update(children[at]);
      });
    },
  };
}

function text(): Part<TextNode> {
  const el = element("div");
  return {
    el,
    update({ text, style }) {
      el.className = `fw-${style}`;
      el.role = ROLES[style] ?? null;
      setText(el, text);
    },
  };
}

function create(node: SceneNode, context: Context): Part {
  const makers = {
    box,
    text,
    table,
    panel: () => new Panel(context),
    switch: controls.toggle,
    select: controls.select,
    check: controls.check,
    range: controls.range,
    input: controls.input,
    button: controls.action,
    tab: controls.tab,
  };
  const part = makers[node.type](context, node.key) as Part;
  part.el.dataset.key = node.key;
  return part;
}
