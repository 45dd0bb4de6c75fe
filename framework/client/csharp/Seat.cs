#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Minigame.Client.Internal;

namespace Minigame.Client.Parts
{
    /// <summary>One request for a match, and then its seat, over as many links as it takes.</summary>
    internal sealed class Seat
    {
        private readonly Match match;
        private readonly Callbacks callbacks;
        private readonly Action<Exception> warn;
        private readonly Join join;
        private readonly bool tokenWasGiven;

        private Internal.Waiting? waiting;
        private Entered? entered;
        private List<Internal.Player> players = new List<Internal.Player>();
        private string lobbyCode = "";
        private bool resuming; // the request on the present link is a Resume, and has no answer yet
        private Action<Exception?>? onEnqueued; // of an Enqueue that awaits its answer
        private Dismissal? dismissal;
        private bool hasStandIns; // the last StandIns delivered was not empty

        public Seat(Match match, Request request, Clock clock, Callbacks callbacks, Action<Exception> warn)
        {
            (this.match, this.callbacks, this.warn) = (match, callbacks, warn);
            join = request.ToJoin();
            Token = request.Token ?? "";
            tokenWasGiven = Token != "";
            Commands = new Commands(clock, OnCompleted);
        }

        public Commands Commands { get; }
        /// <summary>Of the seat, or of the place among those who wait.</summary>
        public string Token { get; private set; }
        /// <summary>It has been entered on the present link.</summary>
        public bool Live { get; private set; }
        public bool Ended { get; private set; }
        public uint LastSeq { get; private set; }
        /// <summary>The host has given it a seat or a waiting place.</summary>
        public bool HasPlace => entered != null || waiting != null;
        public bool Begun => entered != null;
        public bool OwnsRoom => waiting is { Owner: true };

        /// <summary>Sends the Join or Resume for this seat.</summary>
        public void SendRequest(Link link)
        {
            resuming = Token != "";
            if (resuming) link.Send(new Resume { Token = Token });
            else if (entered != null) link.Send(new Join { Mode = (byte)JoinMode.Watch, Code = entered.RoomID });
            else if (Creates && lobbyCode != "") link.Send(new Join { Mode = (byte)JoinMode.Code, Code = lobbyCode, Private = join.Private, Queue = join.Queue });
            else link.Send(join);
        }

        /// <summary>Handles the loss of the link.</summary>
        public void Suspend()
        {
            Live = false;
            AnswerEnqueue(new InvalidOperationException("the connection is being made again"));
            Commands.Suspend();
        }

        public void End(Result result)
        {
            (Ended, Live) = (true, false);
            AnswerEnqueue(result.Error ?? new OverException("the player has left"));
            Commands.End();
            callbacks.Add(() => match.OnEnded(result));
        }

        public void AwaitEnqueue(Action<Exception?>? done)
        {
            AnswerEnqueue(new OverException("a later Enqueue has taken its place"));
            onEnqueued = done;
            if (Begun) AnswerEnqueue(null); // the match has begun, which counts as success
        }

        /// <summary>Numbers a command and sends it, or returns 0 once the match is over.</summary>
        public uint Submit(ushort opcode, byte[] payload, bool call, Action<Exception?>? done)
        {
            if (Ended)
            {
                OnCompleted(0, new OverException("the match is over"), done);
                return 0;
            }
            Commands.Submit(new Command { Seq = LastSeq + 1, Call = call, GameOpcode = opcode, Payload = payload }, done);
            return ++LastSeq;
        }

        public void Receive(Link link, IMessage message)
        {
            switch (message)
            {
                case Internal.Waiting m when entered == null:
                    (waiting, Token, lobbyCode, resuming) = (m, m.Token, m.Code, false);
                    Deliver(() => match.OnWaiting(new Waiting(m)));
                    if (m.Queue != "") AnswerEnqueue(null);
                    break;
                case Entered m:
                    Enter(link, m);
                    break;
                case Error m:
                    HandleRefusal(link, new RefusalException(m.Code, m.Message));
                    break;
                case Declined m when onEnqueued != null:
                    AnswerEnqueue(new RefusalException(m.Code, m.Text));
                    break;
                case Declined m:
                    warn(new RefusalException(m.Code, m.Text));
                    break;
                default:
                    if (Live) ReceiveInMatch(link, entered!, message);
                    break;
            }
        }

        private bool Creates => join.Mode == (byte)JoinMode.Create;

        private void ReceiveInMatch(Link link, Entered room, IMessage message)
        {
            switch (message)
            {
                case GameInput m:
                    Deliver(() => match.OnEvent(new GameEvent(m.GameOpcode, m.Payload)));
                    break;
                case View m:
                    LastSeq = Math.Max(LastSeq, m.Seq);
                    Deliver(() => match.OnView(new GameView(m)));
                    break;
                case Internal.Answer m:
                    var refusal = m.Refused ? new RefusalException(m.Code, m.Text) : null;
                    // A room that has ended repeats the answers to earlier calls.
                    if (!Commands.Answer(m.Seq, refusal) && refusal != null && m.Seq > room.LastSeq) OnCompleted(m.Seq, refusal, null);
                    break;
                case Roster m:
                    ChangePlayers(room, m.Players);
                    break;
                case Internal.StandIns m:
                    DeliverStandIns(m);
                    break;
                case Dismissed m:
                    dismissal = new Dismissal(m);
                    break;
                case Internal.Result m:
                    End(new Result(m, dismissal));
                    link.Leave(""); // which tells the host that it need not keep the result
                    break;
            }
        }

        private void Enter(Link link, Entered m)
        {
            if (entered == null) Deliver(() => match.OnEntered(new MatchInfo(m, Player.ListOf(m.Players))));
            else if (!players.Select(Fields).SequenceEqual(m.Players.Select(Fields))) ChangePlayers(m, m.Players);
            if (hasStandIns) DeliverStandIns(new Internal.StandIns()); // the host sends the list again if it is not empty
            if (entered != null) Deliver(match.OnResumed);
            (entered, players, Token, Live) = (m, m.Players, m.Token, true);
            LastSeq = Math.Max(LastSeq, m.LastSeq);
            AnswerEnqueue(null);
            Commands.Resume(link);
        }

        private void DeliverStandIns(Internal.StandIns m)
        {
            hasStandIns = m.Players.Count > 0;
            Deliver(() => match.OnStandIns(new StandIns(m)));
        }

        private static (int, string, bool) Fields(Internal.Player p) => (p.ID, p.Name, p.IsAI);

        private void ChangePlayers(Entered room, List<Internal.Player> now)
        {
            players = now;
            Deliver(() => match.OnRoster(new MatchInfo(room, Player.ListOf(now))));
        }

        private void HandleRefusal(Link link, RefusalException refusal)
        {
            var code = refusal.Code;
            if (code == Code.OutOfPlace || (Live && code != Code.Replaced && code != Code.Unavailable))
            {
                warn(refusal);
            }
            else if (refusal.IsTemporary && (entered != null || (resuming && waiting != null)))
            {
                link.Close(refusal); // reconnecting may help
            }
            else if (code == Code.NoSeat && resuming && entered == null && (!tokenWasGiven || (waiting != null && join.GameID + join.Code != "")))
            {
                Token = ""; // the host did not keep the waiting place
                SendRequest(link);
            }
            else if (code == Code.NoRoom && entered == null && Creates && lobbyCode != "")
            {
                Token = lobbyCode = ""; // the host did not keep the room, so create another
                SendRequest(link);
            }
            else
            {
                End(new Result(refusal));
            }
        }

        private void Deliver(Action delivery) => callbacks.Add(() =>
        {
            if (!match.Left) delivery();
        });

        private void OnCompleted(uint seq, Exception? error, Action<Exception?>? done)
        {
            if (!(error is OverException)) Deliver(() => match.OnAnswer(new Answer(seq, error as RefusalException)));
            if (done != null) callbacks.Add(() => done(error));
        }

        private void AnswerEnqueue(Exception? error)
        {
            if (onEnqueued is { } done) callbacks.Add(() => done(error));
            onEnqueued = null;
        }
    }
}
