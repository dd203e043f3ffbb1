/** Each widget's own module. It stays tiny: the rest is shared by the kernel's widgets. */

import type { RenderProps } from "@anywidget/types";
import type { Connection, Model } from "./kernel";
import { type Library, unpack } from "./library";

declare global {
  var factorwidgetsLibraries: Record<string, Promise<Library>> | undefined;
}

async function render({ model, el, host, signal }: RenderProps) {
  const reference: string = model.get("_library");
  const shared = await host.getModel(reference);
  const digest: string = shared.get("digest");
  globalThis.factorwidgetsLibraries ??= {};
  globalThis.factorwidgetsLibraries[digest] ??= unpack(shared.get("content"));
  const library = await globalThis.factorwidgetsLibraries[digest];
  const manager = model.widget_manager;
  const connection = await manager.get_model(reference.replace("anywidget:", ""));
  const picture = new library.app.SavedPicture(el, manager, model.get("_name"));
  const kernel = new library.app.Kernel(
    model as Model,
    connection as unknown as Connection,
    picture,
    signal,
  );
  library.app.mount(el, kernel, library, signal);
}

export default { render };
