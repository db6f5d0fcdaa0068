using System;
using System.Collections.Generic;

namespace Sealegs
{
    /// <summary>Everything that waits to be sent. The main thread fills it, and the link empties it.</summary>
    sealed class Outbox
    {
        const int Capacity = 256;
        const double FreshS = 10; // the service dates a report or mark by its arrival, so a late one would be false

        public readonly SampleQueue Head = new SampleQueue("head"), Motion = new SampleQueue("motion");

        readonly List<(JsonWriter Message, double UntilS)> _messages = new List<(JsonWriter, double)>();
        readonly JsonWriter _scratch = new JsonWriter();
        bool? _worn, _wornAsSent;

        public bool? Worn
        {
            get { lock (_messages) return _worn; }
            set { lock (_messages) _worn = value; }
        }

        /// <summary>Queues a message, to be sent at most once. One that is not lasting expires.</summary>
        public void Add(JsonWriter message, bool lasting = false)
        {
            lock (_messages)
            {
                if (_messages.Count == Capacity)
                    _messages.RemoveAt(Math.Max(0, _messages.FindIndex(each => double.IsFinite(each.UntilS))));
                _messages.Add((message, lasting ? double.PositiveInfinity : Link.NowS + FreshS));
            }
        }

        /// <summary>A new connection knows nothing of the headset, and has no use for old samples.</summary>
        public void Reconnected()
        {
            _wornAsSent = null;
            Head.Clear();
            Motion.Clear();
        }

        /// <summary>What waits now. Each message is valid until the next is asked for.</summary>
        public IEnumerable<ArraySegment<byte>> Drain()
        {
            bool? worn = Worn;
            if (worn != _wornAsSent) yield return _scratch.Begin("headset").Field("on").Flag(worn).End().Bytes;
            _wornAsSent = worn;
            for (JsonWriter message = Take(); message != null; message = Take()) yield return message.Bytes;
            // Motion first: the service allows for it when it scores the sway.
            if (Motion.Drain(_scratch)) yield return _scratch.Bytes;
            if (Head.Drain(_scratch)) yield return _scratch.Bytes;
        }

        JsonWriter Take()
        {
            lock (_messages)
            {
                while (_messages.Count > 0)
                {
                    (JsonWriter message, double untilS) = _messages[0];
                    _messages.RemoveAt(0);
                    if (untilS > Link.NowS) return message;
                }
                return null;
            }
        }
    }
}
