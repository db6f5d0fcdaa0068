using System;

namespace Sealegs
{
    /// <summary>
    /// Multiplies a value that belongs to the game, and lets the game go on setting it, as for a sprint.
    /// </summary>
    sealed class ScaledValue
    {
        readonly Func<float> _read;
        readonly Action<float> _write;
        float _own, _written = float.NaN;

        public ScaledValue(Func<float> read, Action<float> write) => (_read, _write) = (read, write);

        public void Scale(float factor)
        {
            if (_read() != _written) _own = _read();
            _write(_own * factor);
            _written = _read();
        }
    }
}
