// Shortcuts and highlighting. Everything that the page does, it also does without this.
"use strict";
document.documentElement.classList.add("scripted");

const cards = [...document.querySelectorAll(".question")];
const current = () => cards.find((card) => card.open);
const isWide = () => matchMedia("(min-width: 60rem)").matches;
let lastShown = -1;

function highlight() {
  const card = current();
  if (card) lastShown = cards.indexOf(card);
  const target = card && `#q-${card.dataset.question}`;
  for (const claim of document.querySelectorAll(".claim")) {
    claim.classList.toggle("current", claim.getAttribute("href") === target);
  }
  if (isWide()) document.querySelector(".claim.current")?.scrollIntoView({ block: "nearest" });
}

function show(card) {
  if (!card) return;
  for (const other of cards) other.open = other === card;
  highlight();
  card.querySelector("summary").focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest" });
}

function begin(control) {
  if (!control.matches("details")) return control.click();
  control.open = true;
  control.querySelector("textarea, input:not([type=hidden])").focus();
}

function inForm(event, form) {
  if (event.key === "Escape") {
    const panel = form.closest("details");
    panel.open = false;
    panel.querySelector("summary").focus();
  } else if (event.key === "Enter" && !event.shiftKey && !event.isComposing && event.target.matches("textarea")) {
    event.preventDefault();
    form.requestSubmit();
  }
}

document.addEventListener("keydown", (event) => {
  const form = event.target.closest(".action form");
  if (form) return inForm(event, form);
  if (event.ctrlKey || event.metaKey || event.altKey || !/^[a-z]$/.test(event.key)) return;
  const wanted = `[data-key="${event.key}"]`;
  const control = current()?.querySelector(wanted) ?? document.querySelector(`:is(header, .last) ${wanted}`);
  if (event.key === "j") show(cards[lastShown + 1]);
  else if (event.key === "k") show(cards[lastShown - 1]);
  else if (control) begin(control);
  else return;
  event.preventDefault();
});

document.addEventListener("click", (event) => {
  const link = event.target.closest(".claim, .tag");
  const action = event.target.closest(".action:not([open]) > summary");
  if (link) show(document.getElementById(link.hash.slice(1)).parentElement);
  else if (action) begin(action.parentElement);
  else return;
  event.preventDefault();
});

// A check takes a moment, and a second submission would be refused as out of date.
document.addEventListener("submit", (event) => {
  if (document.body.ariaBusy) return event.preventDefault();
  document.body.ariaBusy = "true";
  event.target.querySelector("button").textContent = "Working…";
});
addEventListener("pageshow", () => (document.body.ariaBusy = null));

for (const card of cards) card.addEventListener("toggle", highlight);
highlight();
