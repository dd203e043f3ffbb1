/** Between a map's units and its pixels. One unit is as long on x as on y, always. */

import type { Frame, Zoom } from "./scene";

export type Point = [number, number];

export class Viewport {
  readonly zoom: Zoom;
  /** Pixels for one unit. */
  readonly unit: number;

  constructor(
    frame: Frame,
    zoom: Zoom | null,
    readonly width: number,
    readonly height: number,
  ) {
    this.zoom = zoom ?? [frame[0], frame[1], 1];
    this.unit = this.zoom[2] * Math.min(width / frame[2], height / frame[3]);
  }

  toPixels(x: number, y: number): Point {
    const [cx, cy] = this.zoom;
    return [this.width / 2 + (x - cx) * this.unit, this.height / 2 - (y - cy) * this.unit];
  }

  toUnits([px, py]: Point): Point {
    const [cx, cy] = this.zoom;
    return [cx + (px - this.width / 2) / this.unit, cy - (py - this.height / 2) / this.unit];
  }

  holds([px, py]: Point): boolean {
    return px >= 0 && px <= this.width && py >= 0 && py <= this.height;
  }

  signals() {
    const [left, top] = this.toUnits([0, 0]);
    const [right, bottom] = this.toUnits([this.width, this.height]);
    return { left, right, bottom, top, unit: this.unit };
  }

  panned([dx, dy]: Point): Zoom {
    return [this.zoom[0] - dx / this.unit, this.zoom[1] + dy / this.unit, this.zoom[2]];
  }

  /** Magnified, with the place under `around` staying where it is. */
  magnified(by: number, around: Point = [this.width / 2, this.height / 2]): Zoom {
    const [cx, cy, factor] = this.zoom;
    const next = Math.min(Math.max(factor * by, 0.25), 10_000);
    const [x, y] = this.toUnits(around);
    return [x + ((cx - x) * factor) / next, y + ((cy - y) * factor) / next, next];
  }
}
