// Says so when a request fails. Nothing is swapped then, so whatever was typed stays in its form.
"use strict";

function report(words, link) {
  const trouble = document.getElementById("trouble");
  trouble.textContent = words;
  if (link) {
    const anchor = Object.assign(document.createElement("a"), { href: link, target: "_blank" });
    anchor.textContent = "Sign in again in a new tab";
    trouble.append(" ", anchor, ", then repeat it here.");
  }
  trouble.hidden = false;
}

const KEPT = "What you typed is still here.";
const SIGN_IN = "/accounts/login/";

for (const name of ["htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(name, () => report(`The server did not answer. ${KEPT} Try again.`));
}

document.addEventListener("htmx:beforeSwap", (event) => {
  const { xhr, isError } = event.detail;
  if (new URL(xhr.responseURL).pathname === SIGN_IN) {
    event.detail.shouldSwap = false;
    report(`Your sign-in has expired, so that was not saved. ${KEPT}`, SIGN_IN);
  } else if (isError) {
    const page = new DOMParser().parseFromString(xhr.responseText, "text/html");
    const cause = page.querySelector(".empty p")?.textContent ?? `The server answered ${xhr.status}.`;
    report(`That was not saved. ${cause} ${KEPT}`, xhr.status === 403 && !page.querySelector(".sidebar") && SIGN_IN);
  } else {
    document.getElementById("trouble").hidden = true;
    // A browser shuts an open panel that arrives while another of its group is still open.
    event.detail.target.querySelectorAll("details[name][open]").forEach((panel) => (panel.open = false));
  }
});

// Signing in again changes the CSRF token, so send the current one and not the one in the form.
document.addEventListener("htmx:configRequest", (event) => {
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1];
  if (token && event.detail.verb !== "get") event.detail.parameters.csrfmiddlewaretoken = token;
  if (event.target.id === "effect") event.detail.parameters.verb = event.target.dataset.verb;
});

// The card's preview follows the panel that is open.
document.addEventListener("toggle", () => {
  const effect = document.getElementById("effect");
  const verb = document.querySelector("[data-verb][open]")?.dataset.verb ?? "";
  if (!effect || effect.dataset.verb === verb) return;
  effect.dataset.verb = verb;
  htmx.trigger(effect, "redraw");
}, true);

// The second click of a double click may land on the next card's button.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("#desk button")) event.preventDefault();
}, true);

document.addEventListener("click", (event) => {
  document.querySelectorAll(".dropdown[open]").forEach((menu) => (menu.open = menu.contains(event.target)));
});

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  await navigator.clipboard.writeText(document.querySelector(button.dataset.copy).textContent.trim());
  button.textContent = "Copied";
});

document.addEventListener("change", (event) => {
  const all = event.target.dataset.checkAll;
  if (all) document.querySelectorAll(all).forEach((box) => (box.checked = event.target.checked));
});

// Back may fetch a page afresh and refill its fields. A form that was sent from it gets its old id
// again, so that the server knows the same values for a repeat (review/pages/repeats.py).
document.addEventListener("submit", ({ target: form }) => {
  const id = form.elements.form_id?.value;
  if (id) history.replaceState({ ...history.state, sent: [form.getAttribute("action"), id] }, "");
});

addEventListener("pageshow", () => {
  const [action, id] = history.state?.sent ?? [];
  if (!id || performance.getEntriesByType("navigation")[0]?.type !== "back_forward") return;
  for (const field of document.querySelectorAll("[name=form_id]")) {
    if (field.form.getAttribute("action") === action) field.value = id;
  }
});
