if (localStorage.dark) document.body.classList.toggle("dark", localStorage.dark === "true");

document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".listing > .copy")) return;
  await navigator.clipboard.writeText(target.nextElementSibling.textContent.trimEnd());
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy"), 1500);
});
