/** What every part of a page shares. */

import type { Backend } from "./backend";
import type { Library } from "./library";
import type { Panel } from "./panel";
import type { Mark, SceneNode } from "./scene";
import type { Theme } from "./theme";

export interface Context {
  backend: Backend;
  library: Library;
  theme: Theme;
  panels: Set<Panel>;
  /** Show a message until the next scene. */
  alert(message: string): void;
  /** Light up a mark in every panel and describe it by the pointer; or neither. */
  hover(mark: Mark | null, lines?: string[], event?: MouseEvent): void;
}

/** A node of the scene, on the page. */
export interface Part<Node extends SceneNode = SceneNode> {
  el: HTMLElement;
  update(node: Node): void;
  destroy?(): void;
}
