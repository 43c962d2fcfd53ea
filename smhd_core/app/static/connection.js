// Finds this tab's visit again after a reload, and watches the connection. While that is cut, the
// results stay on the page. Once the server answers again, a reload brings the page up to date.
"use strict";

const SILENCE = 7000; // milliseconds without a beat; the server sends one every two seconds
const connection = document.getElementById("connection");
let lastBeat = performance.now();
let isOver = false;

function warn(message) {
  if (isOver || connection.textContent === message) return;
  connection.textContent = message;
  connection.className = message && "ended";
  for (const part of document.querySelectorAll("aside, #panel-data")) part.inert = Boolean(message);
}

function end(message) {
  warn(message);
  isOver = true;
}

const isSilent = () => performance.now() - lastBeat > SILENCE;

function ask(method) {
  return fetch(`visit/${token}`, { method, signal: AbortSignal.timeout(SILENCE) }).catch(() => null);
}

async function watch() {
  if (token && !isOver && isSilent()) {
    warn("The connection is lost. What you see is kept, and this page is trying to reconnect.");
    const status = (await ask("GET"))?.status;
    await new Promise((waited) => setTimeout(waited, 1000)); // a busy server's beat may follow
    if (status === 404) end("The visit has ended, and its files are deleted. Reload to begin another.");
    else if (status === 204 && isSilent() && transfers.size === 0) return location.reload();
  }
  setTimeout(watch, 1000);
}

document.getElementById("delete").addEventListener("click", async () => {
  if (!confirm("Delete your files, choices and results?")) return;
  if (![204, 404].includes((await ask("DELETE"))?.status)) {
    return tell("Nothing was deleted, as the server did not answer.", "refused");
  }
  token = null;
  sessionStorage.removeItem("smhd");
  history.replaceState(null, "", location.pathname);
  location.reload();
});

Shiny.addCustomMessageHandler("visit", (visit) => {
  token = visit.token;
  lastBeat = performance.now();
  if (!token) return end("The app has as many visitors as it takes. Reload this page in a while.");
  if (stored.token !== token && choicesBySource.has("upload")) {
    tell("Your last visit has ended, and its files are deleted. Your choices are kept.");
  }
  send();
});

Shiny.addCustomMessageHandler("beat", ({ dismissed }) => {
  lastBeat = performance.now();
  if (dismissed) end("This visit has moved to another tab, or has ended. Reload to go on here.");
  else warn("");
});

$(document).on("shiny:connected", () => Shiny.setInputValue("token", stored.token ?? ""));
$(document).on("shiny:disconnected", () => (lastBeat = -Infinity));
watch();
