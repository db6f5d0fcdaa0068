using System;

namespace Sealegs
{
    /// <summary>
    /// Asks at intervals for a rating from 0 to 20. A prompt that is ignored goes away and reports nothing.
    /// </summary>
    public sealed class RatingPrompt
    {
        public const int Highest = 20;
        const float DeafS = 0.7f, IgnoredS = 10, LongestS = 30, FirstRepeatS = 0.4f, RepeatS = 0.15f;

        /// <summary>Play time between prompts; 0 never asks.</summary>
        public float IntervalS;
        /// <summary>
        /// Whether to hold locomotion meanwhile, since the stick that answers usually moves the player too.
        /// </summary>
        public bool Holds = true;

        float _waitedS, _openS, _idleS, _repeatInS;
        int _direction, _given;
        bool _due, _armed;

        public bool Open { get; private set; }

        /// <summary>The rating on show. It starts from the last one given.</summary>
        public int Value { get; private set; }

        /// <summary>Asks as soon as the player is free to answer.</summary>
        public void Ask() => _due = true;

        internal void Reset() => (Open, _due, _waitedS, _given) = (false, false, 0, 0);

        /// <summary>Advances one frame. True when the player confirms <see cref="Value"/>.</summary>
        internal bool Step(float stepS, bool allowed, float stick, bool pressed)
        {
            if (!allowed) return Open = false;
            if (!Open)
            {
                _waitedS += stepS;
                if (_due || (IntervalS > 0 && _waitedS >= IntervalS))
                    (Open, Value, _due, _armed, _waitedS, _openS, _idleS) = (true, _given, false, false, 0, 0, 0);
                return false;
            }
            _openS += stepS;
            _idleS += stepS;
            Open = _idleS < IgnoredS && _openS < LongestS;

            // Whatever the hands were doing in the game must end before it counts as an answer.
            int direction = Math.Abs(stick) > 0.6f ? Math.Sign(stick) : 0;
            _armed |= _openS > DeafS && direction == 0 && !pressed;
            if (!_armed) return false;
            _repeatInS -= stepS;
            if (direction != 0 && (direction != _direction || _repeatInS <= 0))
            {
                Value = Math.Clamp(Value + direction, 0, Highest);
                (_repeatInS, _idleS) = (direction == _direction ? RepeatS : FirstRepeatS, 0);
            }
            _direction = direction;
            if (pressed) (Open, _given) = (false, Value);
            return pressed;
        }
    }
}
