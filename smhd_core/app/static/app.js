// The browser keeps the visitor's choices. The server sends the forms that they go into, and
// results that are marked with the revision of the choices that they answer.
"use strict";

const stored = JSON.parse(sessionStorage.getItem("smhd") ?? "{}"); // outlasts a reload of this tab
const choicesBySource = new Map(stored.choices?.map(([source, made]) => [source, new Map(made)]));
const visibility = document.head.appendChild(document.createElement("style"));
const notice = document.getElementById("notice");
const transfers = new Set();
let choices = choicesBySource.get(stored.source) ?? new Map();
let revision = stored.revision ?? 0;
let token = null;

document.documentElement.lang = "en";

// Choices

function outdate() {
  // The panel keeps enough height that the new results appear where the reader was.
  const panel = document.querySelector(".result:not([hidden] *)");
  if (panel && scrollY) panel.style.minHeight = `${innerHeight - panel.getBoundingClientRect().top}px`;
  revision += 1;
  visibility.textContent = `[data-revision]:not([data-revision="${revision}"]) { display: none; }
    .result:has([data-revision="${revision}"] article) .empty { display: none; }`;
}

function send() {
  outdate();
  document.body.dataset.source = choices.get("source") ?? "";
  for (const card of document.querySelectorAll("button[data-source]")) {
    card.setAttribute("aria-pressed", card.dataset.source === choices.get("source"));
  }
  const made = [...choicesBySource].map(([source, each]) => [source, [...each]]);
  const source = choices.get("source");
  if (token) sessionStorage.setItem("smhd", JSON.stringify({ token, revision, source, choices: made }));
  if (token && transfers.size === 0) {
    Shiny.setInputValue("choices", { revision, values: Object.fromEntries(choices) });
  }
}

function choose(made) {
  if (made.source) {
    choices = choicesBySource.get(made.source) ?? new Map();
    choicesBySource.set(made.source, choices);
  }
  for (const choice of Object.entries(made)) choices.set(...choice);
  fill(document.querySelector(".columns"));
  send();
}

function tell(message, state) {
  notice.textContent = message;
  notice.className = state ?? "";
}

function valueOf(control) {
  if (control.type !== "checkbox") return control.value;
  if (control.getAttribute("role") === "switch") return control.checked;
  return [...control.closest(".ticks").querySelectorAll(":checked")].map((tick) => tick.value);
}

function fill(root) {
  for (const control of root.querySelectorAll("[name]:is(input, select, textarea)")) {
    const choice = choices.get(control.name);
    if (control.getAttribute("role") === "switch") control.checked = choice ?? control.defaultChecked;
    else if (control.type === "checkbox") control.checked = [choice].flat().includes(control.value);
    else control.value = [choice ?? ""].flat().join("\n");
    if (control.selectedIndex === -1) control.value = ""; // no longer among the options
  }
}

function filter(search) {
  const wanted = search.value.toLowerCase();
  for (const label of search.nextElementSibling.children) {
    label.hidden = !label.textContent.toLowerCase().includes(wanted);
  }
}

// Forms. What has not changed stays in place, with its focus, its scrolling and its open folds.

function patch(shown, fresh) {
  const identity = (node) => (node.identity ??= node.dataset.holds ?? node.outerHTML);
  const wanted = [...fresh.children];
  const identities = new Set(wanted.map(identity));
  for (const node of [...shown.children]) if (!identities.has(node.identity)) node.remove();
  wanted.forEach((node, place) => {
    let kept = shown.children[place];
    if (kept?.identity !== node.identity) {
      kept = "holds" in node.dataset ? node.cloneNode(false) : node;
      kept.identity = node.identity;
      fill(shown.insertBefore(kept, shown.children[place] ?? null));
    }
    if ("holds" in node.dataset) patch(kept, node);
  });
  while (shown.children.length > wanted.length) shown.lastElementChild.remove();
}

function showForms(forms) {
  const focused = document.activeElement?.id;
  for (const [name, html] of Object.entries(forms)) {
    const template = Object.assign(document.createElement("template"), { innerHTML: html });
    patch(document.getElementById(`form-${name}`), template.content);
  }
  if (focused && document.activeElement === document.body) document.getElementById(focused)?.focus();
}

// Files

// Gives the server's answer, or nothing if it refused.
function transfer(method, route, name, file) {
  const request = new XMLHttpRequest();
  request.open(method, `visit/${token}/${route}?name=${encodeURIComponent(name)}`);
  request.upload.onprogress = ({ loaded, total }) => {
    const share = Math.floor((100 * loaded) / (total || 1));
    if (!notice.textContent || notice.className === "uploading") tell(`Uploading ${name}: ${share}%`, "uploading");
  };
  transfers.add(request);
  outdate();
  request.send(file);
  return new Promise((answer) => {
    request.onloadend = () => {
      transfers.delete(request);
      const isDone = [200, 204].includes(request.status);
      if (!isDone) tell(`${name} was not taken. ${refusal(request)}`, "refused");
      else if (notice.className === "uploading") tell("");
      answer(isDone && request);
    };
  });
}

function refusal(request) {
  if (request.getResponseHeader("Content-Type")?.startsWith("text/plain")) return request.responseText;
  return request.status ? `A proxy answered ${request.status}.` : "The transfer stopped.";
}

// A reading setting's key names the files that it is about, and the choice goes with any of them.
function clearSettings(own, name) {
  for (const [key, choice] of own) {
    if (!(key.startsWith("upload.") && key.split("/").includes(name))) continue;
    own.delete(key);
    if (choice) tell("The former file's settings under “How the data are read” are cleared.");
  }
  fill(document.querySelector(".columns"));
}

async function addFile(file) {
  const most = Number(document.getElementById("form-files").dataset.mostBytes);
  const here = [...document.querySelectorAll("[data-here]")].map((button) => button.dataset.remove);
  const own = choices;
  if (file.size > most) {
    tell(`${file.name} was not taken: it is over ${most / 2 ** 20} MiB, the limit.`, "refused");
  } else if (await transfer("PUT", "file", file.name, file)) {
    if (here.includes(file.name)) clearSettings(own, file.name);
    own.set(`file/${file.name}`, own.get(`file/${file.name}`) ?? "");
  }
}

async function removeFile(name) {
  const own = choices;
  tell("");
  if (await transfer("DELETE", "file", name)) {
    own.delete(`file/${name}`);
    clearSettings(own, name);
  }
  send();
}

// Its choices take the place of all others, but files that are here stay in the list.
async function openStudy(file) {
  const answer = await transfer("PUT", "study.yaml", file.name, file);
  if (!answer) return;
  const made = JSON.parse(answer.responseText);
  const files = [...(choicesBySource.get(made.source) ?? [])].filter(([key]) => key.startsWith("file/"));
  choicesBySource.set(made.source, new Map(files));
  choose(made);
  if (!notice.textContent) tell(`Your choices are now those of ${file.name}.`);
}

async function upload(input) {
  const files = [...input.files];
  const isStudy = (file) => /\.ya?ml$/i.test(file.name);
  input.value = ""; // so that a mended file of the same name can be chosen again
  tell("");
  await Promise.all(files.filter((file) => !isStudy(file)).map(addFile));
  for (const file of files.filter(isStudy)) await openStudy(file);
  send();
}

// Events

function reveal(field) {
  if (field?.closest("#panel-data")) goTo("data");
  for (const fold of document.querySelectorAll("details")) if (fold.contains(field)) fold.open = true;
  field?.scrollIntoView({ block: "center" });
  field?.focus();
}

function goTo(panel) {
  if (location.hash !== `#${panel}-tab`) history.pushState(null, "", `#${panel}-tab`);
  openPanel();
}

function openPanel() {
  const tabs = [...document.querySelectorAll("[data-panel]")];
  const name = tabs.map((tab) => tab.dataset.panel).find((x) => location.hash === `#${x}-tab`) ?? "data";
  for (const panel of document.querySelectorAll(".result")) panel.style.minHeight = "";
  for (const tab of tabs) {
    tab.setAttribute("aria-current", tab.dataset.panel === name);
    document.getElementById(`panel-${tab.dataset.panel}`).hidden = tab.dataset.panel !== name;
  }
}

document.addEventListener("input", ({ target }) => {
  if (target.type === "search") return filter(target);
  if (!target.name) return;
  choices.set(target.name, valueOf(target));
  if (transfers.size === 0) tell("");
  send();
});

document.addEventListener("change", ({ target }) => target.type === "file" && upload(target));

document.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("button");
  const { choose: made, action, remove, panel, field } = button?.dataset ?? {};
  if (panel) goTo(panel);
  if ((action || made || remove) && detail > 1) return; // a double click's second lands on the next button
  // A button that is about to go hands the focus on.
  if (action || remove || (made && button.closest(".bar"))) notice.parentElement.focus();
  else if (made && button.closest("aside")) reveal(document.getElementById("question"));
  if (remove) removeFile(remove);
  if (action === "cancel") for (const request of transfers) request.abort();
  if (action) Shiny.setInputValue("action", action, { priority: "event" });
  if (made && transfers.size === 0) tell("");
  if (made) choose(JSON.parse(made));
  if (field) reveal(document.getElementById(field));
});

Shiny.addCustomMessageHandler("forms", showForms);
addEventListener("popstate", openPanel);
openPanel();
