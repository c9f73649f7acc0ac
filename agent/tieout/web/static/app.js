"use strict";
// Every page works without this file. It adds drag and drop, live progress, answers in place, and a guard against
// double clicks.

const drop = document.getElementById("drop");
if (drop) {
  const input = drop.elements.files;
  const say = (message) => { drop.querySelector("output").value = message; };
  const send = () => {
    say(`Sending ${input.files.length} ${input.files.length === 1 ? "file" : "files"}…`);
    drop.requestSubmit();
  };
  document.getElementById("send").hidden = true;
  input.addEventListener("change", () => input.files.length && send());
  // The whole page takes the drop: a near miss would otherwise open the file in place of the app.
  addEventListener("dragover", (event) => {
    event.preventDefault();
    drop.classList.add("over");
  });
  addEventListener("dragleave", (event) => event.relatedTarget || drop.classList.remove("over"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    drop.classList.remove("over");
    if ([...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
      say("A folder cannot be dropped. Drop the files in it, or a zip of it.");
    } else if (event.dataTransfer.files.length) {
      input.files = event.dataTransfer.files;
      send();
    }
  });
}

const parsed = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

function show(page) {
  document.title = page.title;
  document.querySelector("main").replaceWith(page.querySelector("main"));
  document.getElementById("latest").focus({ preventScroll: true });
  document.getElementById("latest").scrollIntoView();
  followLive();
}

async function follow(live) {
  let wait = 700;
  try {
    const response = await fetch(location.href, { cache: "no-store" });
    const page = await parsed(response);
    const next = page.querySelector("[data-live]");
    if (!next) return page.querySelector(".answer") ? show(page) : location.reload();
    live.replaceChildren(...next.childNodes);
  } catch {
    live.textContent = "The server is not answering. This page will carry on when it is back.";
    wait = 3000;
  }
  setTimeout(follow, wait, live);
}

function followLive() {
  const live = document.querySelector("[data-live]");
  if (live) setTimeout(follow, 300, live);
}
followLive();

let sentAt = -Infinity;
addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (event.timeStamp - sentAt < 5000 || event.target.matches("[data-ask]:has([aria-busy])")) return event.preventDefault();
  sentAt = event.timeStamp;
  event.submitter?.setAttribute("aria-busy", "true");
  if (!event.target.matches("[data-ask]")) return;
  event.preventDefault();
  ask(event.target, event.submitter).finally(ready);
});

function ready() {
  sentAt = -Infinity;
  document.querySelector("[aria-busy]")?.removeAttribute("aria-busy");
}
addEventListener("pageshow", ready);

// An answer takes the place of the page's content. A refusal leaves the form as it was typed.
async function ask(form, button) {
  const say = (message, className) => {
    document.getElementById("asked")?.remove();
    form.after(Object.assign(document.createElement("p"), { id: "asked", className, role: "status", textContent: message }));
  };
  say("Looking for the answer…", "lead");
  let response, next;
  try {
    response = await fetch(form.action, { method: "POST", body: new URLSearchParams(new FormData(form, button)) });
    next = await parsed(response);
  } catch {
    return say("The server did not answer. Your question is still here.", "alert");
  }
  if (response.status === 401) return say("You are signed out. Sign in again in another tab, and then ask.", "alert");
  if (!response.redirected) return say(next.querySelector(".alert, .lead")?.textContent ?? response.statusText, "alert");
  if (!next.querySelector(".answer, [data-live]")) return location.assign(`${response.url}#latest`);
  history.pushState(null, "", response.url);
  shownPath = location.pathname;
  show(next);
}

let shownPath = location.pathname;
addEventListener("popstate", () => location.pathname === shownPath || location.reload());

addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || !event.target.matches("[data-ask] textarea")) return;
  event.preventDefault();
  event.target.form.requestSubmit(event.target.form.querySelector("button"));
});

// "Saved." is true only until the next edit.
addEventListener("input", () => document.querySelectorAll("[data-saved]").forEach((notice) => notice.remove()));
for (const details of document.querySelectorAll("[data-wide]")) details.open = matchMedia("(min-width: 40rem)").matches;
