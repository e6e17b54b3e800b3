// Shortcuts and highlighting. Everything that the page does, it also does without this.
"use strict";
document.documentElement.classList.add("scripted");

const cards = [...document.querySelectorAll(".question")];
const current = () => cards.find((card) => card.open);
const isWide = () => matchMedia("(min-width: 60rem)").matches;
const refusedPlace = document.getElementById("refused")?.dataset.place;
let lastShown = -1;
// The mark that was last clicked. A claim may stand in several places.
let followed = null;

const marksOf = (card) => [...document.querySelectorAll(`.marked[href="#q-${CSS.escape(card.dataset.question)}"]`)];
const markInView = (card) => marksOf(card).find((mark) => mark.offsetParent);

function highlight() {
  const card = current();
  for (const mark of document.querySelectorAll(".marked.current")) mark.classList.remove("current");
  if (!card) return;
  lastShown = cards.indexOf(card);
  for (const mark of marksOf(card)) mark.classList.add("current");
  if (isWide() && !marksOf(card).includes(followed)) markInView(card)?.scrollIntoView({ block: "nearest" });
  loadRows(card);
}

// Rows are read only for the question that is open. Without this, its link leads to the same.
async function loadRows(card) {
  const link = card.querySelector(".rows > a:not([aria-busy])");
  if (!link) return;
  link.ariaBusy = "true";
  const response = await fetch(link.href).catch(() => null);
  // A parsed page runs no script, and the server has escaped its text.
  const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
  const rows = page.getElementById("rows");
  rows?.removeAttribute("id");
  if (rows) link.parentElement.replaceWith(rows);
  else link.ariaBusy = null;
}

function backToText(card) {
  const mark = marksOf(card).includes(followed) && followed.offsetParent ? followed : markInView(card);
  mark?.scrollIntoView({ block: "center" });
  mark?.focus({ preventScroll: true });
}

function show(card) {
  if (!card) return;
  for (const other of cards) other.open = other === card;
  highlight();
  card.querySelector("summary").focus({ preventScroll: true });
  card.scrollIntoView({ block: isWide() ? "nearest" : "start" });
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
  if (event.target.matches("textarea")) return;
  if (event.ctrlKey || event.metaKey || event.altKey || !/^[a-z]$/.test(event.key)) return;
  const wanted = `[data-key="${event.key}"]`;
  const control = document.querySelector("#changes:popover-open")
    ? document.querySelector(`#changes ${wanted}`)
    : (current()?.querySelector(wanted) ?? document.querySelector(`:is(header, .last, .toolbar) ${wanted}`));
  if (event.key === "j") show(cards[lastShown + 1]);
  else if (event.key === "k") show(cards[lastShown - 1]);
  else if (control) begin(control);
  else return;
  event.preventDefault();
});

document.addEventListener("click", (event) => {
  const link = event.target.closest(".marked, .tag");
  const back = event.target.closest(".back");
  if (link) followed = link.matches(".tag") ? link.previousElementSibling : link;
  const action = event.target.closest(".action:not([open]) > summary");
  if (link) show(document.getElementById(link.hash.slice(1)).parentElement);
  else if (back) backToText(back.closest(".question"));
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
document.getElementById("as-source").addEventListener("change", highlight);
highlight();

// After a refusal the operator goes on typing, and those keys must not be taken for shortcuts.
if (document.getElementById("refused")) {
  const typable = "textarea, input:not([type=hidden], [type=radio], [type=checkbox])";
  const fields = [...document.querySelectorAll(`.action[open] :is(${typable})`), ...document.querySelectorAll("#refused textarea")];
  const field = fields.find((each) => each.value && each.closest("form")?.elements.place?.value === refusedPlace) ?? fields[0];
  field?.focus();
  field?.setSelectionRange(field.value.length, field.value.length);
}
