// @ts-check
// Runs before the page is drawn, and keeps a press of Play that comes before the player has loaded.
addEventListener("click", ({ target }) => {
  const play = target instanceof Element && target.closest("[data-play='']");
  if (!play) return;
  play.setAttribute("aria-busy", String(play.getAttribute("aria-busy") !== "true"));
  // Safari starts sound only during the gesture itself.
  globalThis.earlyAudio ??= new AudioContext({ latencyHint: "interactive" });
  globalThis.earlyAudio.resume();
});
