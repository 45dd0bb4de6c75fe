import type { View } from "./match.js";
export type Point = {
    x: number;
    y: number;
    z: number;
};
export type Rules<State, Command> = {
    /**
     * The game's ticks a second
     */
    tickRate: number;
    /**
     * The state that a view shows. Expected is the state that was
     * predicted for it, or null for the first. Copy from it what the view rounds or leaves out.
     */
    view: (payload: Uint8Array, expected: State | null) => State;
    /**
     * The state after one of the player's commands
     */
    command: (state: State, command: Command) => State;
    /**
     * The state a tick later
     */
    tick: (state: State) => State;
    /**
     * Where the player is. An axis that is left out is 0.
     */
    position: (state: State) => Partial<Point>;
    /**
     * The snap distance: a larger correction is shown at once, as for a respawn
     */
    leap?: number;
};
export type Pending<Command> = {
    command: Command;
    seq: number;
    sent: number;
    appliesAt: number;
};
/**
 * Runs one player's commands ahead of the views, for one match. Each now is in ms, on any one clock that never goes back.
 * docs/prediction.md is the guide.
 * @template State, Command
 */
export declare class Predictor<State, Command> {
    #private;
    /** @param {Rules<State, Command>} rules */
    constructor(rules: Rules<State, Command>);
    /** @param {number} rttMs The round trip, as in conn.status. Without it, the first few commands are mispredicted. */
    setRTT(rttMs: number): void;
    /**
     * Takes a command that has just been sent, in any form that rules.command takes.
     * @param {number} now
     * @param {number} seq Its number
     * @param {Command} command
     */
    sent(now: number, seq: number, command: Command): void;
    /**
     * Takes a view that has just arrived, and returns by how far it corrects the player's position.
     * @param {number} now
     * @param {View} view
     */
    view(now: number, { payload, tick, timeMs, seq }: View): number;
    /**
     * Returns the present state, and where to draw the player, or null before the first view.
     * @param {number} now
     * @returns {{state: State, position: Point} | null}
     */
    at(now: number): {
        state: State;
        position: Point;
    } | null;
}
