using System;
using System.Numerics;
using System.Threading.Tasks;

namespace Sealegs
{
    /// <summary>
    /// The whole client, with no engine in it. Use it from one thread, and call <see cref="Tick"/> on every frame.
    /// No member waits for the network, and a frame on which no message is sent allocates nothing.
    /// </summary>
    public sealed class SealegsClient : IDisposable
    {
        const float LongestStepS = 0.1f; // a hitch must not turn into a jolt, or use up a prompt's time

        public readonly CalibrationPrompt Calibration = new CalibrationPrompt();
        public readonly RatingPrompt Rating = new RatingPrompt();

        readonly Link _link;
        readonly Easing _easing = new Easing();
        readonly MotionMeter _meter;

        /// <summary>Starts connecting in the background, and keeps trying until it is disposed.</summary>
        /// <param name="address">
        /// Nothing or a station's id on this computer, or a string from <c>sealegs pair</c>.
        /// </param>
        public SealegsClient(string address = null)
        {
            _link = new Link(address);
            _meter = new MotionMeter(_link.Outbox.Motion);
        }

        /// <summary>An alert began or ended. Raised inside <see cref="Tick"/>, for each one however short.</summary>
        public event Action<bool> AlertChanged;

        /// <summary>As of the last tick; null while the service is absent or stale.</summary>
        public Status Status { get; private set; }
        /// <summary>Why there is no connection, for people to read.</summary>
        public string Problem => _link.Problem;
        /// <summary>Why the service last refused a message, or null.</summary>
        public string Refusal => _link.Inbox.Refusal;
        /// <summary>Rows that wait to be sent.</summary>
        public int Backlog => _link.Outbox.Head.Count + _link.Outbox.Motion.Count;
        /// <summary>Completes when the background work has ended, soon after <see cref="Dispose"/>.</summary>
        public Task Finished => _link.Finished;

        /// <summary>Multiply the game's own speed by this. It is 0 only during a hold.</summary>
        public float Speed => _easing.Speed;
        /// <summary>Multiply the game's own turn rate by this.</summary>
        public float Turn => _easing.Turn;
        /// <summary>How far to narrow the view, from 0 to 1.</summary>
        public float Vignette => _easing.Vignette;
        /// <summary>Whether a prompt is holding locomotion.</summary>
        public bool Holding => Calibration.Holding || (Rating.Open && Rating.Holds);
        public bool Alert { get; private set; }

        /// <summary>Whether the headset is on; null if the runtime cannot tell. It is sent on every connect.</summary>
        public bool? Worn
        {
            get => _link.Outbox.Worn;
            set => _link.Outbox.Worn = value;
        }

        /// <summary>Advances one frame.</summary>
        /// <param name="stepS">Real time since the last frame, whatever the game's time scale.</param>
        /// <param name="stick">From -1 to 1; it changes the rating.</param>
        /// <param name="pressed">Confirms the rating, and skips calibration when held.</param>
        public void Tick(float stepS, float stick = 0, bool pressed = false)
        {
            stepS = stepS > 0 ? Math.Min(stepS, LongestStepS) : 0;
            Status = _link.Inbox.Status;
            Calibration.Step(stepS, Status, Worn, pressed);
            bool free = Status != null && Worn != false && !Calibration.Holding && !Calibration.ShowsUnmonitored;
            if (Rating.Step(stepS, free, stick, pressed)) Report(Rating.Value);
            _easing.Step(stepS, Status, Holding);
            while (_link.Inbox.TryTakeAlert(out bool active))
                if (active != Alert) SetAlert(active);
        }

        /// <summary>Streams the head's pose in tracking space: metres, and Unity's Euler angles in degrees.</summary>
        public void AddHead(double timeS, Vector3 position, Vector3 angles)
        {
            if (Worn != false) _link.Outbox.Head.Add(timeS, position, angles);
        }

        /// <summary>Streams virtual motion, from the rig's pose in the world and the head's place in the rig.</summary>
        public void AddRig(double timeS, Vector3 position, Quaternion rotation, Vector3 head = default)
        {
            if (Worn != false) _meter.Add(timeS, position, rotation, head);
            else _meter.Reset();
        }

        /// <summary>Sends the player's own rating, from 0 (no sickness) to 20 (frank sickness).</summary>
        public void Report(float fms) =>
            _link.Outbox.Add(new JsonWriter().Begin("report").Field("fms").Number(fms).End());

        /// <summary>Puts a note of up to 500 characters in the recording.</summary>
        public void Mark(string text) =>
            _link.Outbox.Add(new JsonWriter().Begin("mark").Field("text").Text(text).End());

        /// <summary>Starts afresh for a new person. It waits for a connection, and is sent once.</summary>
        /// <param name="participant">A name or code.</param>
        /// <param name="seated">Null lets the service judge from head height.</param>
        public void NewWearer(string participant = null, bool? seated = null)
        {
            JsonWriter message = new JsonWriter().Begin("wearer");
            message.Field("participant").Text(string.IsNullOrEmpty(participant) ? null : participant);
            message.Field("posture").Text(seated == null ? null : seated.Value ? "seated" : "standing");
            _link.Outbox.Add(message.End(), lasting: true);
            Calibration.Reset();
            Rating.Reset();
        }

        /// <summary>Closes in the background, and returns at once.</summary>
        public void Dispose() => _link.Close();

        void SetAlert(bool active)
        {
            Alert = active;
            AlertChanged?.Invoke(active);
        }
    }
}
