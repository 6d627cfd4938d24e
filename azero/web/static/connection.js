// The connection to the server, and the copy of its game that this tab stores for a reload.

const KEY = "azero session";

/** Returns the function that sends a request. */
export function connect(saved, onMessage, onClose) {
  const socket = new WebSocket(`ws://${location.host}/socket`);
  const send = (request) => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(request));
  };
  socket.onopen = () => send({ do: "open", saved });
  socket.onmessage = ({ data }) => onMessage(JSON.parse(data));
  socket.onclose = ({ reason }) => onClose(reason);
  // A page that is kept for the Back button must not keep a search going.
  addEventListener("pagehide", () => socket.close());
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  return send;
}

// Storage may be turned off or full. Then the game does not survive a reload.

export function storedGame() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY));
  } catch {
    return null;
  }
}

export function storeGame({ saved, file }) {
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ saved, file }));
  } catch (error) {
    console.warn("This game will not survive a reload.", error);
  }
}
