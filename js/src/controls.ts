/** Form controls. Each shows what the user did until the backend has answered it. */

import type { Context, Part } from "./context";
import { button, debounced, element, setText } from "./dom";
import type {
  ButtonNode,
  CheckNode,
  InputNode,
  RangeNode,
  SelectNode,
  SwitchNode,
  TabNode,
} from "./scene";

function labelled(control: HTMLElement, after = false) {
  const words = element("span");
  const el = element("label", "fw-control", ...(after ? [control, words] : [words, control]));
  const name = ({ label, bare }: { label: string; bare?: boolean }) => {
    setText(words, bare ? "" : label);
    control.ariaLabel = words.title = label;
  };
  return { el, name };
}

export function toggle({ backend, alert }: Context, key: string): Part<SwitchNode> {
  let node: SwitchNode;
  const [name, detail] = [element("span", "fw-name"), element("span", "fw-detail")];
  const el = button("fw-switch", "", "", () => {
    const on = el.ariaChecked !== "true";
    const active = el.parentElement?.querySelectorAll('[role="switch"][aria-checked="true"]');
    const refusal = node.refusal || (!on && active?.length === 1 ? node.last : "");
    alert(refusal);
    if (refusal) return;
    el.ariaChecked = String(on);
    backend.send(key, on, false);
  });
  el.role = "switch";
  el.append(element("span", "fw-knob"), name, detail);
  return {
    el,
    update(next) {
      node = next;
      el.ariaLabel = node.label;
      el.title = node.refusal || node.label;
      el.classList.toggle("fw-locked", Boolean(node.refusal));
      el.style.setProperty("--fw-colour", node.colour);
      setText(name, node.label);
      setText(detail, node.detail);
      if (!backend.waiting(key)) el.ariaChecked = String(node.value);
    },
  };
}

export function select({ backend }: Context, key: string): Part<SelectNode> {
  const control = element("select");
  const { el, name } = labelled(control);
  control.onchange = () => backend.send(key, control.selectedIndex, true);
  return {
    el,
    update(node) {
      name(node);
      const chosen = control.selectedOptions[0]?.textContent ?? "";
      control.length = node.options.length;
      node.options.forEach((text, at) => {
        setText(control.options[at], text);
      });
      control.selectedIndex = backend.waiting(key) ? node.options.indexOf(chosen) : node.value;
    },
  };
}

export function check({ backend }: Context, key: string): Part<CheckNode> {
  const control = Object.assign(element("input"), { type: "checkbox" });
  const { el, name } = labelled(control, true);
  control.onchange = () => backend.send(key, control.checked, true);
  return {
    el,
    update(node) {
      name(node);
      if (!backend.waiting(key)) control.checked = node.value;
    },
  };
}

export function range({ backend }: Context, key: string): Part<RangeNode> {
  const control = Object.assign(element("input"), { type: "range" });
  const { el, name } = labelled(control);
  const shown = el.appendChild(element("span", "fw-amount"));
  control.oninput = () => {
    setText(shown, control.value);
    backend.send(key, control.valueAsNumber, true);
  };
  return {
    el,
    update(node) {
      name(node);
      Object.assign(control, { min: node.min, max: node.max, step: node.step });
      if (!backend.waiting(key)) control.valueAsNumber = node.value;
      setText(shown, control.value);
    },
  };
}

export function input({ backend }: Context, key: string): Part<InputNode> {
  const control = Object.assign(element("input"), { type: "text", spellcheck: false });
  const { el, name } = labelled(control);
  let [live, typing] = [false, false];
  const commit = () => {
    if (typing) backend.send(key, control.value, true);
    typing = false;
  };
  const soon = debounced(commit, 200);
  control.onchange = commit;
  control.oninput = () => {
    typing = true;
    if (live) soon();
  };
  return {
    el,
    update(node) {
      name(node);
      live = Boolean(node.live);
      control.placeholder = node.hint;
      if (!typing && !backend.waiting(key)) control.value = node.value;
    },
  };
}

export function action({ backend }: Context, key: string): Part<ButtonNode> {
  const el = button("fw-button fw-action", "", "", () => backend.send(key, null, false));
  return {
    el,
    update({ label, title, disabled }) {
      setText(el, label);
      el.title = el.ariaLabel = title ?? label;
      el.disabled = Boolean(disabled);
    },
  };
}

export function tab({ backend }: Context, key: string): Part<TabNode> {
  const el = button("fw-tab", "", "", () => backend.send(key, el.ariaSelected !== "true", true));
  el.role = "tab";
  return {
    el,
    update({ label, value }) {
      setText(el, label);
      el.ariaSelected = String(value);
    },
  };
}
