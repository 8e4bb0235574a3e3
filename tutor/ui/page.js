if (localStorage.dark) document.body.classList.toggle("dark", localStorage.dark === "true");

document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".listing > .copy")) return;
  await navigator.clipboard.writeText(target.nextElementSibling.textContent.trimEnd());
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy"), 1500);
});

// Follows a reply while it grows, unless the learner has scrolled up. A finished one is read from its start.
const LEAD_IN = 90; // room above a reply for the message that it answers
let lastSeen = "";
let lastTop = 0;

function scrollChat({ pictureLoaded } = {}) {
  const view = document.querySelector("#chat .bubble-wrap");
  const reply = [...document.querySelectorAll("#chat .bot-row")].at(-1);
  if (!reply || !view.clientHeight) return;
  const isGrowing = Boolean(reply.querySelector(".status"));
  const asked = [...view.querySelectorAll(".learner")].map((message) => message.textContent).join();
  const seen = `${asked} ${isGrowing} ${view.querySelectorAll(".option").length}`;
  const isUntouched = Math.abs(view.scrollTop - lastTop) < 5;
  if (seen === lastSeen && !(isUntouched && (isGrowing || pictureLoaded))) return;
  const start = view.scrollTop + reply.getBoundingClientRect().top - view.getBoundingClientRect().top;
  view.scrollTop = isGrowing ? view.scrollHeight : start - LEAD_IN;
  [lastSeen, lastTop] = [seen, view.scrollTop];
}

new MutationObserver(() => requestAnimationFrame(() => scrollChat())).observe(document.body, {
  childList: true,
  characterData: true,
  subtree: true,
});
document.addEventListener("load", () => scrollChat({ pictureLoaded: true }), true);
