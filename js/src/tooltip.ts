/** A few lines of text beside the pointer. */

import { element } from "./dom";

export class Tooltip {
  private el = element("div", "fw-tooltip");

  constructor(private root: HTMLElement) {
    this.el.role = "tooltip";
    this.el.hidden = true;
    root.append(this.el);
  }

  show(lines?: string[], event?: MouseEvent): void {
    this.el.hidden = !lines?.length;
    if (!lines?.length || !event) return;
    this.el.replaceChildren(...lines.map((line) => element("div", "", line)));
    const area = this.root.getBoundingClientRect();
    const [x, y] = [event.clientX - area.left, event.clientY - area.top];
    const { offsetWidth: width, offsetHeight: height } = this.el;
    this.el.style.left = `${Math.max(x + 14 + width > area.width ? x - 14 - width : x + 14, 0)}px`;
    this.el.style.top = `${y + 14 + height > area.height ? y - 14 - height : y + 14}px`;
  }
}
