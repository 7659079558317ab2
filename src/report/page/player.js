for (const player of document.querySelectorAll(".player")) {
  const frames = [...player.querySelectorAll("img")];
  const slider = player.querySelector("input");
  const button = player.querySelector("button");
  let timer = null;

  const show = (place) => {
    slider.value = place;
    frames.forEach((frame, index) => (frame.hidden = index !== place));
  };
  const play = (isOn) => {
    clearInterval(timer);
    timer = isOn ? setInterval(() => show((slider.valueAsNumber + 1) % frames.length), 160) : null;
    button.textContent = isOn ? "Pause" : "Play";
  };

  button.onclick = () => play(timer === null);
  slider.oninput = () => {
    play(false);
    show(slider.valueAsNumber);
  };
  show(frames.length >> 1);
  play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
}
