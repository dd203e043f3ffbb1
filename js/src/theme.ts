/** The notebook's colours, for the canvas, which cannot read CSS variables. */

export type Theme = Record<"ink" | "muted" | "grid" | "paper", string>;

export function readTheme(root: HTMLElement): Theme {
  const style = getComputedStyle(root.isConnected ? root : document.body);
  const read = (name: string, otherwise: string) =>
    style.getPropertyValue(`--fw-${name}`).trim() || otherwise;
  return {
    ink: read("ink", "#212121"),
    muted: read("muted", "#666"),
    grid: read("grid", "#d4d4d4"),
    paper: read("paper", "#fff"),
  };
}

export function watchTheme(changed: () => void, signal: AbortSignal): void {
  const observer = new MutationObserver(changed);
  observer.observe(document.body, {
    attributeFilter: ["data-jp-theme-name", "data-vscode-theme-id"],
  });
  signal.addEventListener("abort", () => observer.disconnect());
}
