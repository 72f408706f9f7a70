
// The address and the style sheet choose what is shown. This adds highlights, keys and buttons.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const openCard = () => document.querySelector(".card:target");
const openSheet = () => all(".sheet").find((sheet) => sheet.offsetParent);
const entries = () => all(".queue a.entry[href]", openSheet());
const said = document.getElementById("said");
let place = -1; // in the queue; it outlasts an entry that a decision removes
let fading;
let sending = false;

function say(text, isError) {
  said.textContent = text;
  said.className = isError ? "wrong" : "";
  clearTimeout(fading);
  fading = setTimeout(() => (said.textContent = ""), isError ? 12000 : 4000);
}

function highlight() {
  for (const element of all("[aria-current]")) element.removeAttribute("aria-current");
  const card = openCard();
  if (!card) return;
  const own = `.queue a[href="#${card.id}"], [data-ids~="${card.dataset.id}"]`;
  for (const element of all(own, card.closest(".sheet"))) element.ariaCurrent = "true";
  const index = entries().findIndex((entry) => entry.ariaCurrent);
  if (index >= 0) place = index;
  if (!card.contains(document.activeElement)) card.focus({ preventScroll: true });
}

// Scrolls the brief to the words of the open card, and returns them if it has any.
function reveal(line) {
  const marks = all(".document [aria-current]");
  const mark = line ? marks.find((one) => one.dataset.line === line) : marks[0];
  mark?.scrollIntoView({ block: "nearest", inline: "center" });
  if (mark) scrollBy(0, mark.getBoundingClientRect().top - innerHeight / 4);
  return mark;
}

function select(link) {
  location.href = link.href;
  highlight();
  reveal();
  const queue = openSheet().querySelector(".queue");
  const top = queue.querySelector("[aria-current]")?.offsetTop;
  if (top < queue.scrollTop || top > queue.scrollTop + innerHeight * 0.7) {
    queue.scrollTop = top - innerHeight / 3;
  }
}

function step(by) {
  const list = entries();
  const isOnEntry = list.some((entry) => entry.ariaCurrent);
  const next = list[Math.max(0, isOnEntry || by < 0 ? place + by : place)];
  if (next) select(next);
}

async function refresh() {
  const page = new DOMParser().parseFromString(await (await fetch("")).text(), "text/html");
  const tops = [scrollY, openSheet().querySelector(".queue").scrollTop];
  document.querySelector("main").replaceWith(page.querySelector("main"));
  if (location.hash) location.replace(location.hash); // or :target stays the old element
  scrollTo(0, tops[0]);
  openSheet().querySelector(".queue").scrollTop = tops[1];
  highlight();
}

async function send(button) {
  if (sending) return;
  sending = true;
  const form = button.form;
  const body = { ...Object.fromEntries(new FormData(form)), decision: button.value };
  const changed = all("[data-setting]", form).filter((one) => one.value !== one.defaultValue);
  body.settings = changed.map((one) => `${one.dataset.setting}=${one.value}`);
  try {
    const reply = await fetch(form.dataset.post, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
    const answer = await reply.json();
    if ("gpu_hours" in answer) {
      form.elements.gpu_hours.value = answer.gpu_hours;
      form.querySelector("footer b").textContent = answer.cost;
    }
    if (reply.ok) await refresh();
    say(answer.message, !reply.ok);
  } catch {
    say("The desk does not answer. Start it again, and reload this page.", true);
  } finally {
    sending = false;
  }
}

addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  const target = event.target.closest("a[href], button, .command code");
  if (target?.matches("button")) {
    send(target);
  } else if (target?.matches("code")) {
    navigator.clipboard?.writeText(target.textContent).then(() => say("Copied."));
  } else if (target?.matches("[data-show]")) {
    if (reveal(target.dataset.show)) event.preventDefault();
  } else if (target?.matches(".queue a:is(.entry, .other), .next")) {
    event.preventDefault();
    select(target);
  }
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const card = openCard();
  if (event.target.matches("input")) {
    if (event.key === "Escape") card.focus({ preventScroll: true });
    return;
  }
  const button = card && all("[data-key]", card).find((one) => one.dataset.key === event.key);
  if (event.key === "j" || event.key === "k") step(event.key === "j" ? 1 : -1);
  else if (event.key === "n") card?.querySelector("input")?.focus();
  else if (event.key === "Escape") card?.querySelector(".close").click();
  else if (button && !event.repeat) send(button);
  else return;
  event.preventDefault();
});

addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", highlight);
addEventListener("load", () => {
  highlight();
  if (!scrollY) reveal();
});
