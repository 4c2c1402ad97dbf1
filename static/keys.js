// One key presses the control that carries it in data-key. Without script, click the control.
//
//   data-editor      an editor, which Esc folds away only while nothing in it is changed
//   data-answers     questions that a refusal asks
//   data-default     what Enter presses in the panel around it
//   data-enter       a panel that takes the focus when it arrives; data-first, where in it
//   data-needs-edit  its key leads to the editor until the text has been changed
"use strict";

const TEXT_FIELD = "textarea, select, input:not([type=checkbox], [type=radio], [type=hidden])";
const TYPING_PAUSE_MS = 500;
let lastStrayKey = -Infinity;

const controls = (within = document) => [...within.querySelectorAll("[data-key]")].filter((control) => control.checkVisibility());
const openPanel = () => document.querySelector("details[name][open]");
const busy = () => document.querySelector(".htmx-request:not([data-background]), #desk.htmx-swapping, #desk.htmx-settling");

function isEdited(editor) {
  const changed = (field) => {
    if (field.matches("select")) return field.selectedIndex !== Math.max(0, [...field.options].findIndex((option) => option.defaultSelected));
    return field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue;
  };
  return "edited" in editor.dataset || [...editor.querySelectorAll("textarea, select, input")].some(changed);
}

// The controls that keys may press from where the focus is: none while a person may be typing.
function reachableFrom(focus) {
  if (focus.matches(TEXT_FIELD) || focus.closest("[data-editor][open], [data-answers]")) return [];
  if (focus.closest(".drawer") && openPanel()) return controls(openPanel());
  return controls();
}

function showKeys() {
  const list = document.getElementById("key-list");
  const labels = new Map([["?", "Show these keys"]]);
  for (const control of controls()) {
    const words = control.cloneNode(true);
    words.querySelectorAll("kbd").forEach((key) => key.remove());
    if (!labels.has(control.dataset.key)) labels.set(control.dataset.key, words.textContent.trim());
  }
  list.replaceChildren();
  for (const [key, label] of labels) {
    list.appendChild(document.createElement("dt")).appendChild(document.createElement("kbd")).textContent = key;
    list.appendChild(document.createElement("dd")).textContent = label;
  }
  document.getElementById("keys").showModal();
}

function leave(focus) {
  const open = focus.closest("[data-editor][open], details[name][open], .dropdown[open]") ?? openPanel();
  if (open && !(open.matches("[data-editor]") && isEdited(open))) open.open = false;
  lastStrayKey = -Infinity;
  (document.querySelector("[data-focus]") ?? document.getElementById("main")).focus({ preventScroll: true });
}

function send(event) {
  const field = event.target;
  const withModifier = event.ctrlKey || event.metaKey;
  const panel = field.closest("[data-editor], [data-answers], [data-find], details[name]");
  const button = panel?.querySelector("[data-default]");
  // Enter alone sends a one-line answer. In the editor it picks a completion, and publishes nothing.
  if (button && (withModifier || (field.matches("input") && !panel.matches("[data-editor]")))) {
    event.preventDefault();
    if (!event.repeat) button.click();
  } else if (withModifier && !field.form?.querySelector("[formaction]")) {
    field.form?.requestSubmit();
  }
}

function enter(details) {
  if (details.matches("[data-editor]") && openPanel()) openPanel().open = false;
  details.open = true;
  focusInside(details);
}

function press(control) {
  const editor = document.querySelector("[data-editor]");
  if ("needsEdit" in control.dataset && !isEdited(editor)) enter(editor);
  else if (control.matches("summary")) enter(control.parentElement);
  else control.click();
}

document.addEventListener("keydown", (event) => {
  if (document.querySelector("dialog[open]") || event.isComposing) return;
  if (event.key === "Escape") return leave(event.target);
  if (event.key === "Enter") return send(event);
  if (event.ctrlKey || event.metaKey || event.altKey || event.key.length > 1 || event.target.matches(TEXT_FIELD)) return;
  // A held key, or one pressed while the next card loads, would decide about something unread.
  if (event.repeat || busy()) return;
  if (event.key === "?" && document.getElementById("keys")) return showKeys();
  const editor = document.querySelector("[data-editor][open]");
  if (event.key === "e" && editor && !editor.contains(event.target)) return event.preventDefault(), enter(editor);
  // The last one, so that the key which opened a panel also confirms it.
  const control = reachableFrom(event.target).findLast((candidate) => candidate.dataset.key === event.key);
  // A key that means nothing here is a sign of somebody typing, and so are those right after it.
  if (!control || event.timeStamp - lastStrayKey < TYPING_PAUSE_MS) {
    lastStrayKey = event.timeStamp;
    return;
  }
  event.preventDefault();
  press(control);
});

function focusInside(panel) {
  const first = panel.querySelector("[data-first]") ?? panel.querySelector(TEXT_FIELD) ?? panel.querySelector("input:not([type=hidden]), button");
  first?.focus();
  if (first?.matches("textarea")) first.selectionStart = first.value.length;
}

function focusSwapped() {
  const faulty = document.querySelector("[data-editor][open] [aria-invalid]");
  const panel = document.querySelector("[data-answers][data-enter]") ?? document.querySelector("details[open][data-enter]");
  if (faulty) faulty.focus();
  else if (panel) focusInside(panel);
  else document.querySelector("[data-focus]")?.focus({ preventScroll: true });
}

// A panel that is opened with the mouse takes the focus too, or what is typed next would be keys.
document.addEventListener("click", (event) => {
  const details = event.target.closest("summary")?.parentElement;
  if (!details?.matches("[name], [data-editor]") || details.open) return;
  // A touch screen has no keys, and the focus would raise a keyboard over the ready-made answers.
  if (matchMedia("(pointer: coarse)").matches && !details.matches("[data-editor]")) return;
  event.preventDefault();
  enter(details);
});

document.addEventListener("DOMContentLoaded", focusSwapped);
document.addEventListener("htmx:afterSettle", (event) => {
  if (event.target.querySelector("[data-focus]")) focusSwapped();
});
