// The game of pellets/pellets.go, on Colyseus with schema state: a patch right after each tick, and no pings.
import { Room, Server } from "@colyseus/core";
import { Encoder, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const seats = 50, tickMs = 50, pellets = 500, fieldSize = 4000, speed = 10, reach = 30, opSteer = 2;

const Cell = schema({ x: t.uint16(), y: t.uint16(), mass: t.uint16(), heading: t.uint8() }, "Cell");
const Pellet = schema({ x: t.uint16(), y: t.uint16() }, "Pellet");
const Field = schema({ cells: t.array(Cell), pellets: t.map(Pellet) }, "Field");
Encoder.BUFFER_SIZE = 1 << 15;

const anywhere = () => Math.floor(Math.random() * (fieldSize + 1));
/** @param {number} value */
const onField = (value) => Math.min(Math.max(value, 0), fieldSize);

class Pond extends Room {
  maxClients = seats;
  patchRate = null;
  state = new Field();
  /** @type {{id: string, x: number, y: number}[]} Plain copies, which are quicker to search than the state. */
  food = [];
  nextID = 0;

  onCreate() {
    this.drop();
    this.onMessageBytes(opSteer, (client, /** @type {Uint8Array} */ input) => (this.state.cells[client.userData].heading = input[0]));
    this.setTimestep(() => {
      this.state.cells.forEach((cell) => this.swim(cell));
      this.drop();
      this.broadcastPatch();
    }, tickMs);
  }

  /** @param {import("@colyseus/core").Client} client */
  onJoin(client) {
    client.userData = this.state.cells.push(new Cell({ x: anywhere(), y: anywhere(), mass: 10, heading: 0 })) - 1;
  }

  drop() {
    while (this.food.length < pellets) {
      const id = String(++this.nextID), x = anywhere(), y = anywhere();
      this.food.push({ id, x, y });
      this.state.pellets.set(id, new Pellet({ x, y }));
    }
  }

  /** @param {InstanceType<typeof Cell>} cell */
  swim(cell) {
    const angle = (cell.heading * Math.PI) / 128, { food } = this;
    const x = onField(cell.x + Math.round(speed * Math.cos(angle))), y = onField(cell.y + Math.round(speed * Math.sin(angle)));
    cell.x = x;
    cell.y = y;
    for (let i = food.length - 1; i >= 0; i--) {
      const dx = food[i].x - x, dy = food[i].y - y;
      if (dx * dx + dy * dy >= reach * reach) continue;
      this.state.pellets.delete(food.splice(i, 1)[0].id);
      cell.mass++;
    }
  }
}

const transport = new WebSocketTransport({ pingInterval: 0 });
const server = new Server({ transport, greet: false, gracefullyShutdown: false });
server.define("pellets", Pond);
await server.listen(0, "127.0.0.1");
const address = transport.server?.address();
console.log(`127.0.0.1:${typeof address === "object" && address?.port}`);
process.stdin.on("end", () => process.exit()).resume();
