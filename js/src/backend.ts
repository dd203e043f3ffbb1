/** What a page talks to: the kernel, or a report's stored scenes. */

import type { Scene } from "./scene";

export interface Status {
  connected: boolean;
  pending: boolean;
  /** The share done of a long job, if one is running. */
  progress: number | null;
}

export interface Backend {
  readonly scene: Scene;
  readonly status: Status;
  /** Of two waiting events with one key, `replace` keeps only the later. */
  send(key: string, value: unknown, replace: boolean): void;
  /** Whether an event with this key has yet to be answered. */
  waiting(key: string): boolean;
  listen(onScene: () => void, onStatus: () => void): void;
}
