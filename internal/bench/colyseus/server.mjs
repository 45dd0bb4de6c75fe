// The game of package board, on Colyseus at its leanest: raw bytes, no schema state,
// no patches and no pings.
import { Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";

const seats = 10, tickMs = 100, boardSize = 100, inputSize = 8, firstInput = 4, opBoard = 1, opInput = 2;

class Board extends Room {
  maxClients = seats;
  patchRate = null;
  board = Buffer.alloc(boardSize);
  ticks = 0;
  taken = 0;

  onCreate() {
    this.onMessageBytes(opInput, (client, input) => this.board.set(input, firstInput + client.userData * inputSize));
    this.setTimestep(() => {
      this.board.writeUInt32LE(++this.ticks);
      this.broadcastBytes(opBoard, this.board);
    }, tickMs);
  }

  onJoin(client) {
    client.userData = this.taken++;
  }
}

const transport = new WebSocketTransport({ pingInterval: 0 });
const server = new Server({ transport, greet: false, gracefullyShutdown: false });
server.define("board", Board);
await server.listen(0, "127.0.0.1");
console.log(`127.0.0.1:${transport.server.address().port}`);
process.stdin.on("end", () => process.exit()).resume();
