// One key presses the control that carries it in data-key. Without script, click the control.
"use strict";

const typing = (element) => element.matches("textarea, select, input:not([type=checkbox], [type=radio])");
const controls = () => [...document.querySelectorAll("[data-key]")].filter((control) => control.checkVisibility());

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

function leave(element) {
  const open = element.closest("details[open]") ?? document.querySelector("details[name][open]");
  if (open) open.open = false;
  (document.querySelector("[data-focus]") ?? document.getElementById("main")).focus({ preventScroll: true });
}

document.addEventListener("keydown", (event) => {
  if (document.querySelector("dialog[open]") || event.isComposing) return;
  if (event.key === "Escape") return leave(event.target);
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return event.target.form?.requestSubmit();
  if (event.ctrlKey || event.metaKey || event.altKey || typing(event.target)) return;
  // A held key, or one pressed while the next card loads, would decide about something unread.
  if (event.repeat || document.querySelector(".htmx-request:not([data-background]), .htmx-swapping, .htmx-settling")) return;
  if (event.key === "?" && document.getElementById("keys")) return showKeys();
  // The last one, so that the key which opened a panel also confirms it.
  const control = controls().findLast((candidate) => candidate.dataset.key === event.key);
  if (!control) return;
  event.preventDefault();
  if (!control.matches("summary")) return control.click();
  control.parentElement.open = true;
  focusInside(control.parentElement);
});

function focusInside(details) {
  const first = details.querySelector("[data-first]") ?? details.querySelector("textarea, input:not([type=hidden]), button");
  first?.focus();
  if (first?.matches("textarea")) first.selectionStart = first.value.length;
}

function focusSwapped() {
  const open = document.querySelector("details[name][open][data-enter]");
  if (open) focusInside(open);
  else document.querySelector("[data-focus]")?.focus({ preventScroll: true });
}

document.addEventListener("DOMContentLoaded", focusSwapped);
document.addEventListener("htmx:afterSettle", (event) => {
  if (event.target.querySelector("[data-focus]")) focusSwapped();
});
