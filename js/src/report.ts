/** The script of an HTML report. */

import { gunzip, unpack } from "./library";
import { Stored } from "./stored";

function bytes(id: string): Uint8Array {
  const text = atob(document.getElementById(id)?.textContent ?? "");
  return Uint8Array.from(text, (letter) => letter.charCodeAt(0));
}

const [library, store, buffer] = await Promise.all([
  unpack(bytes("fw-library")),
  gunzip(bytes("fw-scenes")).json(),
  gunzip(bytes("fw-numbers")).arrayBuffer(),
]);
const place = document.getElementById("fw-view") as HTMLElement;
library.app.mount(place, new Stored(store, buffer), library, new AbortController().signal);
