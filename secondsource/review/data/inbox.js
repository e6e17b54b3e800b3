"use strict";
document.documentElement.classList.add("scripted");

const entries = () => [...document.querySelectorAll(".entry")];

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "r") document.getElementById("check")?.click();
  if (!["j", "k"].includes(event.key)) return;
  const at = entries().indexOf(document.activeElement);
  entries()[at + (event.key === "j" ? 1 : -1)]?.focus();
});

document.addEventListener("submit", (event) => {
  if (document.body.ariaBusy) return event.preventDefault();
  document.body.ariaBusy = "true";
  event.target.querySelector("button").textContent = "Working…";
});
addEventListener("pageshow", () => (document.body.ariaBusy = null));

async function update() {
  const response = await fetch(location.href).catch(() => null);
  document.getElementById("lost").hidden = Boolean(response?.ok);
  if (!response?.ok) return;
  // A parsed page runs no script, and the server has escaped its text.
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const focused = document.activeElement.getAttribute("href");
  document.title = page.title;
  for (const id of ["count", "entries"]) {
    const [ours, theirs] = [document.getElementById(id), page.getElementById(id)];
    if (ours.innerHTML !== theirs.innerHTML) ours.replaceWith(theirs);
  }
  entries().find((entry) => entry.getAttribute("href") === focused)?.focus({ preventScroll: true });
}

async function keepUp() {
  if (!document.hidden && !document.body.ariaBusy) await update();
  setTimeout(keepUp, 2000);
}

setTimeout(keepUp, 2000);
