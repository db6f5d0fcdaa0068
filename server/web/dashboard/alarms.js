// Alerts and faults stay on every page, and sound if asked to, until someone acknowledges them.

import { h, show } from "./ui.js";

const pending = new Map();
const button = document.getElementById("sound");
let active = new Set();
let audio = null;
let beepedAt = 0;

// Browsers play sound only after a click, so it starts off.
button.onclick = () => {
  audio?.close();
  audio = audio ? null : new AudioContext();
  button.ariaPressed = Boolean(audio);
  button.textContent = audio ? "Sound on" : "Sound off";
  beep();
};

function beep() {
  if (!audio) return;
  const tone = new OscillatorNode(audio, { frequency: 880 });
  tone.connect(new GainNode(audio, { gain: 0.2 })).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + 0.25);
  beepedAt = performance.now();
}

function alarmsOf(status) {
  return [
    status.alerting && `▲ Alert at ${status.id}`,
    status.suggest_break && `▲ The wearer at ${status.id} should take a break`,
    status.state === "fault" && status.session && `✕ Fault at ${status.id}`,
  ].filter(Boolean);
}

function draw() {
  const acknowledge = () => {
    pending.clear();
    draw();
  };
  const lines = [...pending].slice(-5).map(([text, time]) => h("span", {}, `${text}, ${time}`));
  show(document.getElementById("alarms"), pending.size > 0 &&
    h("div.banner.alarm", {}, lines, pending.size > 5 && `and ${pending.size - 5} more`, h("button", { onclick: acknowledge }, "Acknowledge")));
}

/** Takes every station's status, or null when the service cannot be reached. */
export function raiseAlarms(stations) {
  if (stations) {
    const now = new Set(stations.flatMap(alarmsOf));
    for (const text of now) if (!active.has(text)) pending.set(text, new Date().toLocaleTimeString());
    active = now;
  }
  draw();
  if ((pending.size || !stations) && performance.now() - beepedAt > 1900) beep();
}
