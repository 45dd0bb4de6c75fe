import { dial } from "/minigame/client/index.js";
import { decodeView, packCommand } from "./guess.js";

const status = document.createElement("h1"), numbers = document.createElement("p");
document.body.append(status, numbers);

try {
  const conn = await dial(`${location.origin.replace("http", "ws")}/ws`, { name: "Ann" });
  status.textContent = "Waiting for players…";
  const match = await conn.join({ gameID: "guess", version: 1 });
  match.on("view", ({ payload }) => {
    const { myTurn, low, high } = decodeView(payload);
    status.textContent = myTurn ? "Your guess?" : "The others are guessing…";
    numbers.replaceChildren();
    for (let number = low; number <= high; number++) {
      const onclick = () => match.call(packCommand({ type: "Guess", value: { number } }));
      numbers.append(Object.assign(document.createElement("button"), { textContent: number, disabled: !myTurn, onclick }));
    }
  });
  const { winner } = await match.run();
  status.textContent = winner === match.info.self ? "You have won!" : "You have not won this time.";
} catch (error) {
  status.textContent = String(error);
}
numbers.replaceChildren("Reload to play again.");
