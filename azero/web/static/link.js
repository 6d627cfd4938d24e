// The line to the server, and this tab's own memory of its game.

const KEY = "azero";

/** Returns the function that sends a request. */
export function connect(onMessage, onClose) {
  const socket = new WebSocket(`ws://${location.host}/socket`);
  const send = (request) => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(request));
  };
  socket.onopen = () => send({ do: "resume", memento: recall() });
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.table) remember(message.table.memento);
    onMessage(message);
  };
  socket.onclose = ({ reason }) => onClose(reason);
  // A page that is kept for the Back button must not keep a search going.
  addEventListener("pagehide", () => socket.close());
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  return send;
}

// Storage may be turned off or full. That costs only the game's surviving a reload.

function recall() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY));
  } catch {
    return null;
  }
}

function remember(memento) {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(memento));
  } catch (error) {
    console.warn("This game will not survive a reload.", error);
  }
}
