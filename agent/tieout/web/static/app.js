"use strict";
// Every page works without this file. It adds drag and drop, live progress, and a guard against double clicks.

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

async function follow(live) {
  let wait = 700;
  try {
    const response = await fetch(location.href, { cache: "no-store" });
    const next = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("[data-live]");
    if (!next) return location.reload();
    live.replaceChildren(...next.childNodes);
  } catch {
    live.textContent = "The server is not answering. This page will carry on when it is back.";
    wait = 3000;
  }
  setTimeout(follow, wait, live);
}

const live = document.querySelector("[data-live]");
if (live) setTimeout(follow, 300, live);

let sentAt = -Infinity;
addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (event.timeStamp - sentAt < 5000) return event.preventDefault();
  sentAt = event.timeStamp;
  event.submitter?.setAttribute("aria-busy", "true");
});
addEventListener("pageshow", () => {
  sentAt = -Infinity;
  document.querySelector("[aria-busy]")?.removeAttribute("aria-busy");
});

// "Saved." is true only until the next edit.
addEventListener("input", () => document.querySelectorAll("[data-saved]").forEach((notice) => notice.remove()));
