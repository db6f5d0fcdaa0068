using System;
using System.Numerics;

namespace Sealegs
{
    /// <summary>
    /// Turns the rig's pose on each frame into its acceleration and turn rate, in its own frame, ten times a second.
    /// It differences the mean positions of those tenths: differencing frames would amplify rounding and the
    /// steps of a physics-driven rig into metres a second squared.
    /// </summary>
    sealed class MotionMeter
    {
        const double RowS = 0.1, GapS = 0.5;
        const float TeleportM = 0.2f, SnapDeg = 10; // in one frame, beyond what the frame before would predict
        const float StillMPerS = 0.05f, StillDegPerS = 2, LingerS = 0.3f;

        readonly SampleQueue _rows;
        JumpFilter _moving, _turning;
        Vector3 _position, _path, _pathSum, _turned, _velocity;
        Quaternion _rotation, _rowRotation;
        double _frameS = double.NaN, _rowStartS, _timeSum, _meanS, _velocityS, _movedS = double.NegativeInfinity;
        int _frames, _rowsSeen;

        public MotionMeter(SampleQueue rows) => _rows = rows;

        /// <summary>Whether the rig has just been gliding or turning. A rig that is not measured may be.</summary>
        public bool Moving => !(_frameS - _movedS > LingerS);

        public void Reset() => _frameS = double.NaN;

        /// <param name="head">
        /// In the rig's frame. Motion is taken at that point, so a rig that turns about the player does not move.
        /// </param>
        public void Add(double timeS, Vector3 position, Quaternion rotation, Vector3 head)
        {
            double stepS = timeS - _frameS;
            if (stepS == 0) return;
            if (stepS > 0 && stepS < GapS)
            {
                Vector3 swing = Vector3.Transform(head, rotation) - Vector3.Transform(head, _rotation);
                bool snapped = _turning.Step(Turn(_rotation, rotation), (float)stepS, SnapDeg, out Vector3 turn);
                _moving.Step(position - _position + swing, (float)stepS, snapped ? 0 : TeleportM, out Vector3 move);
                if (move.Length() > StillMPerS * stepS || turn.Length() > StillDegPerS * stepS) _movedS = timeS;
                _turned += turn;
                _pathSum += _path += move;
                _timeSum += timeS;
                _frames++;
                if (timeS - _rowStartS > RowS - stepS / 2) EndRow(timeS, rotation);
            }
            else
            {
                (_moving, _turning, _path, _rowsSeen) = (default, default, Vector3.Zero, 0);
                BeginRow(timeS, rotation);
            }
            (_frameS, _position, _rotation) = (timeS, position, rotation);
        }

        void EndRow(double timeS, Quaternion rotation)
        {
            // The path is kept relative to the last mean, so that it stays small enough for a float.
            Vector3 moved = _pathSum / _frames;
            double meanS = _timeSum / _frames, velocityS = (meanS + _meanS) / 2;
            Vector3 velocity = moved / (float)(meanS - _meanS);
            if (++_rowsSeen > 3) // the first row may hold the step up to a speed that the rig already had
            {
                Vector3 acceleration = (velocity - _velocity) / (float)(velocityS - _velocityS);
                acceleration = Vector3.Transform(acceleration, Quaternion.Conjugate(_rowRotation));
                _rows.Add(timeS, Denoise(acceleration), Denoise(_turned / (float)(timeS - _rowStartS)));
            }
            (_path, _meanS, _velocity, _velocityS) = (_path - moved, meanS, velocity, velocityS);
            BeginRow(timeS, rotation);
        }

        void BeginRow(double timeS, Quaternion rotation)
        {
            (_rowStartS, _rowRotation) = (timeS, rotation);
            (_pathSum, _turned, _timeSum, _frames) = (Vector3.Zero, Vector3.Zero, 0, 0);
        }

        static Vector3 Denoise(Vector3 value) => value.Length() < 0.005f ? Vector3.Zero : value;

        /// <summary>The axis of the turn in the rig's frame, as long as its angle in degrees.</summary>
        static Vector3 Turn(Quaternion from, Quaternion to)
        {
            Quaternion turn = Quaternion.Conjugate(from) * to;
            Vector3 axis = new Vector3(turn.X, turn.Y, turn.Z) * (turn.W < 0 ? -1 : 1);
            float sine = axis.Length();
            if (from == to || sine == 0) return Vector3.Zero;
            return axis * (float)(Math.Atan2(sine, Math.Abs(turn.W)) * 360 / Math.PI / sine);
        }

        /// <summary>Replaces a lone jump by the motion before it. A change that lasts a second frame is real.</summary>
        struct JumpFilter
        {
            Vector3 _believedRate, _lastRate;

            public bool Step(Vector3 step, float stepS, float largest, out Vector3 believed)
            {
                bool jumped = (step - _believedRate * stepS).Length() > largest
                    && (step - _lastRate * stepS).Length() > largest;
                believed = jumped ? _believedRate * stepS : step;
                (_believedRate, _lastRate) = (believed / stepS, step / stepS);
                return jumped;
            }
        }
    }
}
