// Without this script a wide table scrolls sideways, and a report is otherwise the same.
addEventListener("DOMContentLoaded", () => {
  const spills = (canvas) => canvas.scrollWidth > canvas.clientWidth + 1;

  // A table that does not fit wraps its intervals or, failing that, becomes a card for each row.
  const fit = (canvas) => {
    canvas.classList.remove("tight", "stacked");
    canvas.classList.toggle("tight", spills(canvas));
    if (!spills(canvas)) return;
    const names = [...canvas.querySelectorAll("th")].map((cell) => cell.textContent.trim());
    for (const cell of canvas.querySelectorAll("td")) cell.dataset.column = names[cell.cellIndex];
    canvas.classList.replace("tight", "stacked");
  };
  const fitAll = () => {
    document.querySelectorAll(".data .canvas").forEach(fit);
    for (const canvas of document.querySelectorAll(".picture .canvas")) {
      canvas.classList.toggle("scrolls", spills(canvas));
    }
  };
  fitAll();
  addEventListener("load", fitAll);
  // The column also narrows after the window has, as the theme slides its sidebar.
  let width;
  new ResizeObserver(([{ contentRect }]) => {
    if (width !== contentRect.width) requestAnimationFrame(fitAll);
    width = contentRect.width;
  }).observe(document.querySelector(".bd-article") ?? document.body);
  addEventListener("toggle", fitAll, true);

  // On a phone, the theme leaves its list of contents over the section that was chosen.
  addEventListener("click", ({ target }) => target.closest("a")?.closest("dialog")?.close());

  // For browsers whose style sheets cannot unfold a table.
  let unfolded = [];
  addEventListener("beforeprint", () => {
    unfolded = [...document.querySelectorAll(".data details:not([open])")];
    for (const details of unfolded) details.open = true;
  });
  addEventListener("afterprint", () => {
    for (const details of unfolded) details.open = false;
  });
});
