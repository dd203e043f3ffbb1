/** The kernel as a backend. One batch of events is under way at a time, so the last click wins. */

import type { AnyModel } from "@anywidget/types";
import type { Backend, Status } from "./backend";
import { download } from "./dom";
import type { Scene } from "./scene";

export type Model = AnyModel<{ _scene: Scene; _library: string }>;

/** ipywidgets' own model, which knows whether the kernel is still there. */
export interface Connection {
  comm_live: boolean;
  on(event: string, callback: () => void): void;
  off(event: string, callback: () => void): void;
}

type Event = [string, unknown];
type Message = { download?: string; mime?: string; progress?: number };

const IDLE_MS = 1500;

export class Kernel implements Backend {
  private queue: Event[] = [];
  private sent: { id: string; events: Event[] } | null = null;
  private progress: number | null = null;
  private idle = 0;
  private onStatus = () => {};

  constructor(
    private model: Model,
    private connection: Connection,
    private signal: AbortSignal,
  ) {}

  get scene(): Scene {
    return this.model.get("_scene");
  }

  get status(): Status {
    const connected = this.connection.comm_live;
    const events = [...(this.sent?.events ?? []), ...this.queue];
    const pending = connected && events.some(([key]) => key !== "width");
    return { connected, pending, progress: this.progress };
  }

  send(key: string, value: unknown, replace: boolean): void {
    if (!this.connection.comm_live) return;
    clearTimeout(this.idle);
    if (replace) this.queue = this.queue.filter(([other]) => other !== key);
    this.queue.push([key, value]);
    this.flush();
  }

  waiting(key: string): boolean {
    return [...(this.sent?.events ?? []), ...this.queue].some(([other]) => other === key);
  }

  listen(onScene: () => void, onStatus: () => void): void {
    this.onStatus = onStatus;
    const sceneChanged = () => {
      if (!this.scene.root) return;
      if (this.sent?.id === this.scene.answers) this.sent = null;
      this.progress = null;
      this.flush();
      onScene();
      // Once the user pauses, the kernel redraws the picture that is saved with the notebook.
      clearTimeout(this.idle);
      this.idle = setTimeout(() => this.sent || this.model.send({ idle: true }), IDLE_MS);
    };
    const received = (message: Message, buffers: DataView[]) => {
      if (message.download && this.sent) download(message.download, message.mime ?? "", buffers[0]);
      this.progress = message.progress ?? null;
      onStatus();
    };
    const connectionChanged = () => {
      this.sent = null;
      this.queue = [];
      clearTimeout(this.idle);
      onStatus();
    };
    this.model.on("change:_scene", sceneChanged);
    this.model.on("msg:custom", received);
    this.connection.on("comm_live_update", connectionChanged);
    this.signal.addEventListener("abort", () => {
      clearTimeout(this.idle);
      this.model.off("change:_scene", sceneChanged);
      this.model.off("msg:custom", received);
      this.connection.off("comm_live_update", connectionChanged);
    });
  }

  private flush(): void {
    if (!this.sent && this.queue.length) {
      // A batch is one step of the history, so an undo travels alone.
      const undo = this.queue.findIndex(([key]) => key === "undo");
      const events = this.queue.splice(0, undo < 0 ? this.queue.length : Math.max(undo, 1));
      this.sent = { id: Math.random().toString(36).slice(2), events };
      this.model.send(this.sent);
    }
    this.onStatus();
  }
}
