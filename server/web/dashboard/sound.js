// The alarm's beep. A browser plays sound only after a tap, so the button says whether it really can.

import { once } from "./ui.js";

const button = document.getElementById("sound");
let audio = null;
let beepedAt = -Infinity;

function choose(wanted) {
  audio?.close();
  audio = wanted ? Object.assign(new AudioContext(), { onstatechange: draw }) : null;
  localStorage.sound = wanted ? "on" : "";
  draw();
}

function draw() {
  const on = audio?.state === "running";
  button.ariaPressed = on;
  button.textContent = on ? "Sound on" : audio ? "Tap for sound" : "Sound off";
  button.classList.toggle("danger", Boolean(audio) && !on);
  beep();
}

/** At most once in two seconds. */
export function beep() {
  if (audio?.state !== "running" || performance.now() - beepedAt < 1900) return;
  const tone = new OscillatorNode(audio, { frequency: 880 });
  tone.connect(new GainNode(audio, { gain: 0.2 })).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + 0.25);
  beepedAt = performance.now();
}

button.onclick = once(() => choose(audio?.state !== "running"));
choose(localStorage.sound);
