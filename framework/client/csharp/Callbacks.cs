#nullable enable
using System;
using System.Collections.Generic;

namespace Minigame.Client.Parts
{
    /// <summary>
    /// The queue of the game's callbacks. They never run in the middle of the client's own work, which they could disturb by
    /// closing something or by throwing.
    /// </summary>
    internal sealed class Callbacks
    {
        private readonly Queue<Action> due = new Queue<Action>();

        public int Count => due.Count;

        public void Add(Action callback) => due.Enqueue(callback);

        /// <summary>
        /// If one throws, the rest stay for the next time. So do those that are added meanwhile: a
        /// callback that repeats a refused call must not keep Pump from returning.
        /// </summary>
        public void Run()
        {
            for (var left = due.Count; left > 0; left--) due.Dequeue()();
        }
    }
}
