// A station's live socket.

/** Hands on each status, and null while the socket is down or silent. */
export function listen(id, signal, take) {
  if (signal.aborted) return;
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/v1/stations/${id}/live`);
  let watchdog = setTimeout(lost, 3000);
  function end() {
    clearTimeout(watchdog);
    signal.removeEventListener("abort", end);
    socket.onmessage = socket.onclose = null;
    if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
    else socket.close();
  }
  function lost() {
    end();
    take(null);
    setTimeout(() => listen(id, signal, take), 1000);
  }
  socket.onclose = lost;
  socket.onmessage = ({ data }) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(lost, 3000);
    const message = JSON.parse(data);
    if (message.type === "status") take(message);
  };
  signal.addEventListener("abort", end);
}
