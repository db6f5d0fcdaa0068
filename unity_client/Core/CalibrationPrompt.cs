namespace Sealegs
{
    /// <summary>Decides when the player is asked to stand still on a board, and makes sure that this ends.</summary>
    public sealed class CalibrationPrompt
    {
        const float SkipHoldS = 1.5f, NoticeS = 5;

        /// <summary>The longest that one calibration may hold the player; 0 never holds.</summary>
        public float TimeoutS = 90;

        float _heldS, _pressedS, _noticeS;
        bool _skipped, _armed;

        /// <summary>Whether the prompt is up and locomotion is held.</summary>
        public bool Holding { get; private set; }

        /// <summary>True for a few seconds after a hold ends with no baseline, to tell the player so.</summary>
        public bool ShowsUnmonitored => _noticeS > 0;

        /// <summary>Lets the player go. The service keeps gathering.</summary>
        public void Skip() => _skipped = true;

        internal void Reset() => (_heldS, _skipped) = (0, false);

        internal void Step(float stepS, Status status, bool present, bool pressed)
        {
            // The time held adds up across faults and reconnects, so a flickering board cannot hold anyone for ever.
            if (status?.State == "monitoring") Reset();

            // A button that was already down when the prompt came is not an answer to it.
            _armed = Holding && (_armed || !pressed);
            _pressedS = _armed && pressed ? _pressedS + stepS : 0;
            _skipped |= _pressedS >= SkipHoldS;
            if (Holding) _heldS += stepS;

            bool was = Holding;
            bool gathering = present && status.State == "calibrating" && status.Progress < 1;
            Holding = gathering && status.Steering == "board" && !_skipped && _heldS < TimeoutS;
            bool unmonitored = !Holding && (gathering || (present && status.State == "fault"));
            _noticeS = !unmonitored ? 0 : was ? NoticeS : _noticeS - stepS;
        }
    }
}
